"""The words that are known to name or describe what a photo shows, written as in the lexicon.

None of them may also pass judgement ("rubbish", "toast") or dispose of something ("axe", "burning").
"""

CLUTTER = """screenshot, screen shot/capture/grab, screengrab, screencap, meme, receipt, document, paperwork, scan,
    whiteboard, invoice, bill, ticket, qr code, barcode, gif, note, slide, form, label, menu, spreadsheet, chat, ad"""

THINGS = """
    people, person, human, family, families, friend, kid, child, children, baby, toddler, teenager, boy, girl, man, men,
    woman, women, son, daughter, wife, husband, partner, girlfriend, boyfriend, mum, mom, mother, dad, father, parent,
    grandma, grandpa, granny, grandad, grandmother, grandfather, grandparent, grandkid, grandchild, grandchildren,
    grandson, granddaughter, sister, brother, sibling, aunt, uncle, cousin, niece, nephew, twin, relative, couple,
    bride, groom, bride and groom, colleague, coworker, stranger, tourist, crowd, group, team, face, smile, portrait,
    selfie, myself, ex, hand, feet, eye, hair, newborn, loved ones, little ones, member, player, musician, dancer,
    headshot,

    spouse, fiance, fiancee, mama, papa, mommy, daddy, mummy, nana, gran, granddad, godson, goddaughter, in law/laws,
    infant, teen, adult, lady, guy, folks, buddy, mate, pal, classmate, neighbour, neighbor, guest, student, teacher,
    boss, client, customer, ancestor, celebrity, politician, athlete, artist, singer, performer, soldier, clown,
    pedestrian, cyclist, runner, surfer, skier, body, pregnancy, maternity, birth, expression, emotion, laughter,
    portraiture,

    animal, pet, wildlife, dog, puppy, pup, cat, kitten, kitty, horse, pony, cow, cattle, sheep, lamb, goat, pig,
    donkey, chicken, hen, duck, goose, geese, swan, bird, owl, eagle, hawk, parrot, penguin, gull, seagull, pigeon,
    heron, flamingo, hummingbird, puffin, robin, kingfisher, prey, rabbit, bunny, hamster, guinea pig, mouse, mice, rat,
    squirrel, hedgehog, fox, wolf, wolves, bear, deer, moose, elk, bison, lion, tiger, leopard, cheetah, elephant,
    giraffe, zebra, rhino, hippo, monkey, gorilla, panda, koala, kangaroo, camel, llama, alpaca, otter, seal, whale,
    dolphin, shark, fish, jellyfish, octopus, crab, turtle, tortoise, frog, snake, lizard, reptile, crocodile, dinosaur,
    insect, bug, bee, butterfly, dragonfly, moth, beetle, ant, spider, snail, mammal, creature, retriever, labrador,
    terrier, poodle, beagle, shepherd, collie, zoo, aquarium, safari, farm, nest,
    wild/marine/sea/plant/city/street/family/night life,

    doggy, doggo, pooch, hound, spaniel, husky, corgi, dachshund, pug, bulldog, chihuahua, greyhound, tabby, foal, calf,
    calves, bull, cub, chick, rooster, turkey, livestock, herd, flock, songbird, seabird, waterfowl, raptor, falcon,
    crow, raven, sparrow, finch, woodpecker, pelican, stork, crane, peacock, dove, feather, wing, paw, badger, beaver,
    raccoon, ferret, chipmunk, reindeer, buffalo, antelope, ape, chimp, lemur, sloth, meerkat, lynx, jaguar, walrus,
    orca, ray, goldfish, koi, salmon, trout, starfish, toad, gecko, alligator, amphibian, caterpillar, ladybird,
    ladybug, wasp, worm, fauna, flora, web, fern, bush, shrub, hedge, branch, bark, petal, seed, berry, herb,
    houseplant, bonsai, bouquet, poppy, lavender, daffodil, peony, dahlia, bluebell, maple, birch, redwood, bamboo,
    lichen, pumpkin, crop, harvest, farmland, prairie, moor, marsh, swamp, wetland, savanna, tundra, summit, ridge,
    range, gorge, creek, lagoon, tide, surf, iceberg, snowflake, snowman, snowmen, icicle, puddle, raindrop, droplet,
    dew, horizon, vista, planet, comet, eclipse, nebula, sunlight, sunshine, moonlight, nightscape, bonfire, fireplace,
    pebble, boulder, fossil, crystal,

    nature, outdoors, indoors, landscape, scenery, view, panorama, countryside, wilderness, mountain, hill, peak,
    valley, canyon, cliff, cave, volcano, glacier, desert, dune, field, meadow, forest, wood, woodland, jungle,
    rainforest, tree, palm, pine, oak, leaf, leaves, foliage, plant, flower, wildflower, blossom, bloom, rose, tulip,
    orchid, sunflower, daisy, lily, cactus, cacti, succulent, mushroom, fungi, moss, grass, garden, park, vineyard,
    orchard, sea, ocean, seascape, seaside, beach, coast, coastline, shore, island, bay, wave, sand, shell, reef, coral,
    lake, river, stream, pond, canal, waterfall, water, fjord, rock, stone, sky, cloud, sun, sunset, sunrise, dawn,
    dusk, twilight, moon, star, milky way, galaxy, aurora, astrophotography, golden/blue hour, rainbow, rain, snow, ice,
    frost, fog, mist, storm, thunderstorm, lightning, weather, light, shadow, reflection, silhouette, night, day,
    morning, evening, spring, summer, autumn, fall, winter, season, trail, path, campfire, firework,

    city, cityscape, town, village, skyline, street, road, highway, alley, square, building, architecture, skyscraper,
    house, home, cottage, cabin, barn, church, cathedral, temple, mosque, castle, palace, ruin, tower, bridge,
    lighthouse, windmill, monument, landmark, statue, sculpture, fountain, museum, gallery, stadium, school, office,
    factory, shop, store, market, mall, restaurant, cafe, bar, pub, hotel, airport, station, harbour, harbor, port,
    pier, cemetery, playground, pool, gym, parking, parking lot/lots/spot/spots, construction, site, traffic, sign,
    graffiti, mural, wall, door, window, roof, stairs, fence, bench, interior, room, kitchen, bedroom, bathroom, place,
    hydrant, meter, backyard,

    apartment, flat, condo, villa, mansion, farmhouse, hut, shed, garage, porch, patio, balcony, terrace, courtyard,
    yard, lawn, greenhouse, gate, arch, column, dome, facade, rooftop, staircase, tunnel, dam, dock, marina, boardwalk,
    avenue, lane, sidewalk, pavement, motorway, subway, metro, downtown, suburb, neighbourhood, neighborhood, hometown,
    country, chapel, abbey, monastery, shrine, pagoda, pyramid, fort, fortress, grave, graveyard, memorial, campus,
    college, university, classroom, hospital, warehouse, workshop, studio, supermarket, bakery, club, nightclub, cinema,
    arena, court, pitch, track, course, resort, campsite, camp, theme park/parks, billboard, neon, lantern, candle,
    flag, shelf, shelves, carpet, decor, decoration, renovation, design, estate, property, plumbing, sink, cable, wire,
    pipe, pole,

    vehicle, car, truck, lorry, van, bus, taxi, tractor, train, tram, locomotive, railway, engine, bike, bicycle,
    motorcycle, motorbike, scooter, boat, ship, yacht, sailboat, ferry, canoe, kayak, plane, airplane, aeroplane,
    aircraft, jet, helicopter, drone, balloon, rocket, aviation, transport, machine, machinery, tool,

    food, meal, dish, breakfast, brunch, lunch, dinner, dessert, snack, cake, pizza, pasta, burger, sandwich, sushi,
    salad, soup, bread, cheese, meat, steak, fruit, vegetable, apple, banana, orange, broccoli, carrot, donut, doughnut,
    cookie, chocolate, ice cream, fish and chips, drink, coffee, tea, wine, beer, cocktail, recipe, barbecue, bbq,
    picnic, plate, bottle, glass, cup, bowl, fork, knife, knives, spoon,

    cuisine, supper, cupcake, pie, pastry, biscuit, candy, sweets, pancake, waffle, egg, bacon, sausage, fries, taco,
    curry, rice, noodle, ramen, seafood, veggie, tomato, potato, strawberry, grape, lemon, latte, juice, smoothie,
    whisky, alcohol, grocery, ingredient, mug, pot, pan, automobile, supercar, jeep, suv, camper, campervan, caravan,
    trailer, ambulance, fire engine/engines/truck/trucks, excavator, digger, wheel, tyre, tire, dashboard, railroad,
    rail, glider, fighter, airliner, airshow, flight, submarine, barge, raft, rally, formula, commute, journey, tour,
    getaway, excursion, expedition, visit, baptism, funeral, engagement, prom, recital, performance, exhibition, fair,
    circus, opera, orchestra, choir, drum, violin, instrument, protest, politics, news, business, job, hobby, fitness,
    workout, exercise, tournament, competition, practice, softball, badminton, karate, judo, chess, puzzle, board,
    miniature, figurine, model, cosplay, makeup, nail, hairstyle, ring, necklace, sunglasses, shirt, jacket, suit, tie,
    boot, sneaker, uniform, gift, present, ornament, souvenir, coin, stamp, vinyl, album, magazine, newspaper, article,
    email, website, app, code, price, tag, serial/phone/licence/license number/numbers, tax, bank, statement, contract,
    passport, certificate, manual, calendar, schedule, timetable, lecture, handwriting, quote, advert, advertisement,
    flyer, brochure, package, parcel, box, packaging, sticker, emoji, icon, graphic, illustration, collage, thumbnail,
    download, watercolour, watercolor, mosaic, ceramic, embroidery, crochet, woodwork, diy, equipment, gear, device,
    tablet, printer, robot, lens, gun, weapon, shape, line, symmetry, geometry, bokeh, composition, contrast, history,
    culture, heritage, tradition, milestone,

    furniture, chair, couch, sofa, bed, table, desk, lamp, toilet, mirror, appliance, fridge, refrigerator, oven,
    microwave, toaster, electronics, gadget, computer, laptop, keyboard, phone, cell phone, smartphone, tv, television,
    screen, monitor, camera, book, clock, vase, toy, teddy, doll, lego, kite, frisbee, ball, umbrella, bag, handbag,
    backpack, suitcase, accessory, clothes, clothing, dress, outfit, shoe, hat, costume, fashion, jewellery, jewelry,
    tattoo, product, object, text, paper, letter, page, card, list, map, chart, diagram, poster, logo, wallpaper,
    message, art, artwork, painting, drawing, sketch, cartoon, comic, anime, craft, pottery, quilt, still life/lifes,
    pattern, texture, colour, color, detail, macro, close up/ups, closeup, exposure, black and white, film, video, game,

    wedding, birthday, party, anniversary, graduation, christmas, xmas, easter, halloween, thanksgiving, celebration,
    ceremony, event, gathering, reunion, festival, parade, carnival, concert, gig, band, music, guitar, piano, stage,
    theatre, theater, ballet, dance, rock and roll, holiday, vacation, honeymoon, trip, travel, adventure, cruise, hike,
    walk, weekend, memory, moment, childhood, work, meeting, conference, presentation, project, homework, sport,
    football, soccer, rugby, tennis, golf, baseball, basketball, volleyball, hockey, cricket, gymnastics, yoga,
    athletics, track and field, marathon, race, match, motorsport, ski, skateboard, snowboard, surfboard, tent,

    hiking, camping, climbing, walking, running, cycling, biking, riding, skiing, snowboarding, skating, skateboarding,
    surfing, sailing, kayaking, rowing, swimming, diving, fishing, racing, dancing, singing, cooking, baking, gardening,
    snorkelling, snorkeling, canoeing, paddling, rafting, hunting, boxing, wrestling, bowling, jogging, trekking,
    backpacking, mountaineering, bouldering, sledding, sightseeing, stargazing, woodworking, sewing, quilting, eating,
    reading, jumping, hugging, kissing, training, lighting, ceiling, duckling, dumpling, pudding, christening, outing,
    knitting, shopping, travelling, traveling, birding, birdwatching, playing, laughing, smiling, sleeping, flying,
    b & w, t shirt/shirts, postcard
"""

TRAITS = """
    old, new, young, ancient, modern, historic, historical, vintage, classic, antique, retro, medieval, gothic, big,
    large, small, little, tiny, tall, long, wide, high, wild, natural, urban, rural, coastal, tropical, alpine,
    national, local, northern, outdoor, indoor, aerial, underwater, abstract, candid, formal, everyday, scenic,
    dramatic, colourful, colorful, monochrome, bright, sunny, snowy, rainy, foggy, misty, cloudy, stormy, starry, sandy,
    rocky, red, green, blue, yellow, pink, purple, brown, grey, gray, black, white, golden, hot, fresh, fast, live,
    steam, stained, polar, scanned, homemade, funny, happy, exotic, industrial, mobile, potted, dining, living, cherry,
    air, action, own, whatsapp, military, scuba, wooden, metal, stuffed, domestic, marine, aquatic, botanical, floral,
    autumnal, seasonal, festive, cultural, religious, traditional, contemporary, brutalist, architectural, artistic,
    creative, minimalist, moody, vivid, vibrant, warm, cold, frozen, open, quiet, busy, crowded, abandoned, remote,
    rugged, rustic, cosy, cozy, foreign, southern, eastern, western, european, asian, african, american, italian,
    french, japanese, chinese, english, scottish, personal, professional, private, public, social, medical, financial,
    corporate, electric, electronic, digital, analog, panoramic, posed, silly, goofy, elderly, older, younger, late,
    early, giant, huge, rare, furry, fluffy, silver, full, solar, lunar, musical, sporting, amusement, roller, real,
    fried, baked, grilled, parked, trip to the?, well composed/lit
"""

# "I hate blurry photos of my kids" says nothing against the kids.
FLAWS = """blurry, blurred, fuzzy, shaky, dark, grainy, noisy, overexposed, underexposed, out of focus, duplicate,
    duplicates, duplicated, similar, repeated, random, accidental, failed, unflattering, embarrassing"""
