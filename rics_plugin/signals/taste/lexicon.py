"""The English that `about` is read with: every phrase that is not a subject, by the part that it plays.

Commas part the phrases. Within one, a/b is either word, a? may be absent, and ~ is a comma.
Contractions are spelt out before the look-up, so "can't" is "can not" here.
"""

from enum import Enum, auto

from rics_plugin.signals.taste import idioms
from rics_plugin.signals.taste.idioms import FAVOURITE, PICTURES, UPSET


class Role(Enum):
    # Before a subject
    SPEAKER = auto()
    HELPER = auto()
    NOT = auto()
    FEELING = auto()  # may be negated
    IDIOM = auto()  # may not
    WANT = auto()  # a feeling that also takes a fate: "I want them gone"
    PREFER = auto()  # a feeling that also takes a lesser side
    RHETORICAL = auto()  # opens a question that asks nothing
    WISH = auto()  # leaves the action after it as it is
    DREAD = auto()  # turns it round
    PERMIT = auto()  # stands only before a disposal
    ACTION = auto()
    DISPOSING = auto()
    VIEW = auto()  # says nothing by itself
    VIEWING = auto()
    AMOUNT = auto()
    HAVE = auto()
    COUNT = auto()
    FIND = auto()
    # After a subject
    IS = auto()
    THOSE_THAT = auto()
    QUALITY = auto()  # may be negated
    PRAISE = auto()  # may not
    EFFECT = auto()  # may be negated
    VERDICT = auto()  # may not
    SHALL = auto()
    FATE = auto()
    ANSWER = auto()
    ECHO = auto()
    # Anywhere
    DEGREE = auto()
    ONLY = auto()
    MOSTLY = auto()
    FILLER = auto()
    # Between subjects and clauses
    COMMA = auto()
    COLON = auto()
    AND = auto()
    OR = auto()
    SUCH_AS = auto()
    EXCEPT = auto()
    ALL_BUT = auto()
    RATHER_THAN = auto()
    MORE_THAN = auto()
    OVER = auto()
    BUT = auto()
    SO = auto()
    BECAUSE = auto()
    # Within a subject
    THE = auto()
    ALL = auto()
    ANYTHING = auto()
    PICTURES = auto()
    LINK = auto()
    SHOWING = auto()  # leads from "photos" to what they show
    THEM = auto()
    THING = auto()
    CLUTTER = auto()
    TRAIT = auto()
    FLAW = auto()
    PLURAL = auto()
    NAME = auto()
    UNKNOWN = auto()
    # In what cannot be read
    THE_REST = auto()
    FRAME = auto()  # makes the rest of its sentence hearsay, or conditional
    RETRACTION = auto()  # takes back the sentences around it
    OTHER = auto()  # is no subject


# How a sentence begins that only goes on with the one before, and how a statement of fact does.
AFTERTHOUGHT = "like|about|for|if|unless|only|until|in the same"
REMARK = r"(?:i|we) (?:am|are|have|live|work|grew|travel|take|spend)|they (?:are|make|remind)|it (?:is|makes)|as"


SCORED: dict[Role, dict[float, str]] = {
    Role.FEELING: {
        1.0: """love, luv, adore, treasure, cherish, obsessed with, passionate about, crazy/nuts/wild about,
            in love with, a? big/huge/massive/great fan of, always loved, i \u2764/\u2665""",
        0.7: """like, enjoy, prefer, want, need, value, appreciate, care about/for, interested in, a? fan of, fond of,
            keen on, into, big on, partial to, a lover of, drawn to, fascinated by, excited about/by, dig, fancy,
            favour, favor, care much/deeply/greatly/most/mostly about/for, care a lot about/for, always liked/enjoyed,
            interested mainly/mostly/only in""",
        -0.7: "dislike, against, bored of/by/with, tired of, uninterested in, annoyed by",
        -1.0: "hate, detest, loathe, despise, abhor, sick of, sick and tired of, fed up with/of, always hated",
    },
    Role.IDIOM: idioms.BEFORE,
    Role.ACTION: {
        1.0: "prioritise, prioritize, protect, give priority to",
        0.7: """keep, save, preserve, retain, spare, include, hold/hang on to, hold/hang onto, focus/concentrate on,
            favour, favor, emphasise, emphasize, highlight, boost""",
        -0.7: """deprioritise, deprioritize, minimise, minimize, limit, archive, skip, avoid, ignore, drop, lose, cull,
            exclude, omit, leave/filter/weed out, reduce, part with""",
        -1.0: """delete, remove, get/want rid/shot of, ditch, dump, discard, toss out?, throw away/out, bin, trash,
            chuck out?, scrap, axe, kill, wipe, zap, banish, eliminate, junk, purge, erase, nuke, clear out""",
    },
    Role.AMOUNT: {
        0.7: "even? more, more of, lots/plenty more, as many as possible",
        -0.7: "fewer, less, fewer/less of, not so/too many/much",
        -1.0: "no, no more, zero, none of, neither",
    },
    Role.QUALITY: {
        1.0: f"""the? best, precious, essential, amazing, wonderful, awesome, fantastic, gorgeous, stunning, brilliant,
            a/my top? priority, my {FAVOURITE} subject/subjects/thing/things?,
            my {FAVOURITE} subject/subjects/thing/things to shoot/photograph, my passion,
            the? most important thing/things/subject/subjects?, my main? interest/interests/focus/subject/subjects""",
        0.7: """great, good, beautiful, lovely, important, special, fun, cool, interesting, fascinating, cute, adorable,
            my thing/jam/style/hobby/scene, my cup of tea, for me, worth keeping/saving, worth it, worth the space,
            keepers, a keeper, valuable, needed, wanted, necessary, useful, of interest, exciting""",
        0.3: "nice, ok, okay, fine, alright, welcome",
        -0.7: """boring, dull, unimportant, uninteresting, overrated, bad, ugly, unnecessary, irrelevant, tedious, lame,
            the least interesting/important, unwanted, unneeded""",
        -1.0: """junk, clutter, rubbish, trash, garbage, crap, useless, worthless, pointless, awful, terrible, horrible,
            annoying, the worst, a total/complete? waste, a total/complete? waste of space/time,
            a waste of disk/storage space?""",
    },
    Role.PRAISE: idioms.AFTER_IS,
    Role.EFFECT: {
        1.0: "make/makes me happy",
        0.7: """matter, matters, interest/interests/fascinate/fascinates/excite/excites me, make/makes me smile/laugh,
            float/floats my boat, tickle/tickles my fancy, appeal/appeals, do/does it for me,
            thrill/thrills/inspire/inspires me""",
        -0.7: "bore/bores me",
        -1.0: "annoy/annoys/irritate/irritates me, suck, sucks, stink, stinks",
    },
    Role.VERDICT: idioms.AFTER,
    Role.FATE: {
        0.7: "kept, saved, preserved, protected",
        -0.7: "archived, dropped, skipped, ignored, lost",
        -1.0: "deleted, removed, discarded, binned, gone, thrown away/out",
    },
    Role.ANSWER: {
        0.7: "yes, yay, yep",
        -0.7: """no, nope, nah, pass, hard pass, who cares, who needs them/those, not really, not so much, not at all,
            not for me, not interested, meh""",
        -1.0: "no way, yuck, ugh, hell no",
    },
    # Below 1 halves a score, and above 1 makes it full.
    Role.DEGREE: {
        2.0: """really, absolutely, very, very/so much, so, totally, truly, especially, particularly, the? most, mostly,
            mainly, primarily, extremely, definitely, above all else?, at all, a lot, deeply, strongly, completely,
            super, utterly, incredibly, most of all, more than anything else?, at all costs, no matter what, forever,
            to bits/death, with a passion, even more, ever, way, far, best, under any circumstances,
            over everything/anything else?, whatsoever""",
        1.0: "exactly, awfully, terribly, overly, quite, pretty, much, rather, that, all that, too, generally, usually",
        0.5: "somewhat, slightly, kind/sort of, kinda, sorta, a bit, a little bit?, sometimes, occasionally, maybe",
    },
}

PLAIN: dict[Role, str] = {
    Role.SPEAKER: "i, we",
    Role.HELPER: "am, are, do, does, have, have got, would, will",
    Role.NOT: "not, never, never ~? ever ~?, no longer, hardly, rarely, by no means, in no way, not really, not at all",
    Role.WANT: "want, need, would like/love/prefer",
    Role.PREFER: "prefer, would prefer, favour, favor, prioritise, prioritize",
    Role.RHETORICAL: """who does not love/like, who needs/wants, who cares about, what is not to love/like about,
        why would i keep/want/need, why keep, what is the point of, can/could you, who would not want/love""",
    Role.WISH: """want/need/like/love/prefer/wish you? to, would like/love/prefer you? to, wanna, try/have to, let us,
        you? must/should, can/could you, make/be sure to/you, remember to, rather, do not forget to,
        it is important/essential/vital to, be careful to""",
    Role.DREAD: f"""hate to, can/could not bear/stand/afford to, can/could never, refuse to, afraid/scared to,
        would be {UPSET} to, it would break my heart to, it would kill/pain/hurt me to, do not you? dare,
        it would be a real? shame/pity/tragedy/disaster/crime to, it would be terrible/awful/sad to,
        sooner/rather die than, the last thing i want is to, the last thing i want to do is, under no circumstances,
        on no account, there is? no way i would/will/could, no way i would/will/could, can not bring myself to,
        can/could not imagine, loath/reluctant to, not one to, no way am/are i/we""",
    Role.PERMIT: """you can/may/could, feel free to, it? is? ok/okay/fine/safe to, happy/glad to, go ahead and,
        not mind if? you/i?, not care if you/i, fine/ok/okay with, happily, gladly, can not wait to, time to,
        would be happy/glad to""",
    Role.DISPOSING: "losing, deleting, archiving, removing, getting rid of, parting with",
    Role.VIEW: "see, have, take, shoot, photograph, look at, show me?, give me, capture",
    Role.VIEWING: """seeing, having, taking, shooting, photographing, looking at, keeping, capturing, watching,
        visiting, exploring, collecting, going to, being in/at/with""",
    Role.HAVE: """have, have got, own, as for, when it comes to, used to love/like/hate/enjoy/dislike,
        if it is/shows/has, if you see/find""",
    Role.COUNT: "two, three, four, five, several, dozens/hundreds/thousands/tons of, six, 2/3/4/5/6",
    Role.FIND: "find, consider",
    Role.IS: "is, are",
    Role.THOSE_THAT: "what, the ones that?, the things/subjects that, something",
    Role.SHALL: "should, must, can, may, need/needs/have/has/ought to, is/are to",
    Role.ECHO: "too, as well, either, also, same for/with, same goes for, likewise, ditto",
    Role.ONLY: "only, just, nothing but, always",
    Role.MOSTLY: "mostly, mainly, primarily, especially, far, way, a lot, much",
    Role.FILLER: f"""please, pls, plz, thanks, thank you, hi, hello, actually, honestly, personally, basically, simply,
        frankly, still, anymore, any more, to be honest, tbh, in general, of course, etc, and so on, and the like,
        i think/guess/feel that?, whatever you do, in my opinion, in/from my/the library/collection,
        and other junk/clutter/stuff/things, in my {PICTURES}, to me/us, in them/it, to save/free up? space,
        if possible, if you can, these days, nowadays, now, already, for sure, not only, my? preferences, about me,
        \u2764, \u2665, \U0001f60a, \U0001f60d, \U0001f970, and/or stuff/things like that, and such,
        that kind/sort of thing""",
    Role.COMMA: "~, (, )",
    Role.COLON: ":, -, =",
    Role.AND: "and, &, +, plus, as well as, but also, along with",
    Role.OR: "or, nor, /",
    Role.SUCH_AS: "like, such as, including, especially, particularly, for example/instance, eg, in particular",
    Role.EXCEPT: "except for?, apart/aside from, other than, excluding, with the exception of, without, unlike",
    Role.ALL_BUT: f"""everything/anything/all ~? but, everything/anything/all ~? except for?, {PICTURES} without,
        everything/anything ~? apart/aside from, everything/anything other than, all {PICTURES} except for?,
        everything/anything that is not""",
    Role.RATHER_THAN: "rather than, instead of, than",
    Role.MORE_THAN: "much/far/way? more/better than",
    Role.OVER: "to, over, over the",
    Role.BUT: "but, however, although, though, whereas, while, yet",
    Role.SO: "~ so, and so, therefore",
    Role.BECAUSE: "because, since, cause, cos, coz, as they/it",
    Role.THE: """the, a, an, my, our, any, any of, some, those, these, lots/plenty/loads of, a lot of, so? many,
        the occasional, both, other, things/stuff/subjects like, things/stuff/subjects such as""",
    Role.ALL: "all, all of, every, every single, all kinds/sorts/types of, any kind/sort/type of, most of?",
    Role.ANYTHING: """anything/everything with/showing/involving/featuring/about/from/of/containing,
        anything/everything related to, anything/everything to do with, all things""",
    Role.PICTURES: f"{PICTURES}, photo, picture, pic, image, snapshots, photography, stuff, things, scenes",
    Role.LINK: "of, at, in, on, with, by, near, under, during, over the, from",
    Role.SHOWING: """of, with, from, showing, featuring, containing, taken at/in/on,
        that/which have/has/show/shows/contain/contains/include/includes/feature/features""",
    Role.THEM: "them, they, it, those, these, him, her, he, she, them/they all, those ones, ones",
    Role.THE_REST: "everything/anything/nothing else, the rest, all the rest, the others",
    Role.FRAME: """if, when, whenever, unless, until, once, provided, suppose, imagine, pretend, say, says, said, think,
        thinks, thought, claim, claims, assume, assumes, believe, believes, tell, tells, told, doubt, deny, wish, were,
        will, would, whether, supposedly, apparently, should, true, only""",
    Role.RETRACTION: """kidding, joking, joke, jk, lol, haha, ha, sarcasm, sarcastic, ironic, irony, opposite, reverse,
        as if, yeah ~? right/sure, lie, lies, lying, lied, false, untrue, wrong, scratch/forget/ignore/strike that,
        no one, nobody, psych, sike, wait, oops, yikes, following, below, above, dead body, pigs fly, never mind,
        changed my mind, / s, \U0001f644, take that/it back""",
    Role.OTHER: """everything, anything, something, nothing, none, everyone, anyone, someone, else, others, rest, each,
        one, few, a few, least, fewest, minimal, minimum, limited, scant, scarce, sparse, negligible, nil, zilch, nada,
        lesser, extra, excess, surplus, redundant, enough, even, almost, barely, scarcely, seldom, non, anti, free, out,
        off, away, down, up, back, apart, aside, elsewhere, nowhere, here, there, then, again, first, last, later,
        instead, otherwise, which, who, why, how, where, whatever, this, you, your, yours, his, its, their, me, us,
        mine, be, been, being, was, did, had, has, could, might, as, for, about, versus, vs, minus, sans, besides,
        at bay, on ice, calm, going, hidden, separate, library, collection, die, suffer, regret,
        need/save/want more? space/room, like i? need? a hole in the/my head, like the plague, oh, yeah, sure, wow""",
}
