# Settings for rics. Only library is needed; remove the # before a key to change it.

## Where your photos are. Accepts a folder or a list of folders.
library: ~/Pictures

## How much to keep. auto archives only the copies and takes that a kept photo covers. Accepts auto,
## a share (30%), a number of photos (2000) or a size (50 GB).
#keep: 30%

## The subjects and people that you want more (1) or less (-1) of. They act only when keep is not
## auto. Accepts up to 200 lines of 'phrase: score', with up to 200 characters and -1 to 1.
#interests: {animal: 1, sunsets at the sea: 0.7, screenshot: -1}

## The same in your own sentences. `rics status` shows how they were read. Accepts English text of
## up to 5,000 characters.
#about: I love trees and animals, but not cars.

examples:
  ## More of what these show. A relative path is looked for in the library, then beside the config.
  ## Accepts a list of photos or folders.
  #like: [2024/garden]
  ## Less of what these show. Accepts a list of photos or folders.
  #unlike: [~/whiteboard.jpg]

## 0 chooses for variety only, 1 puts your interests above all. Accepts a number from 0 to 1.
#focus: 0.5

always_keep:
  ## Photos with at least this many stars are always kept. Accepts 1 to 5 stars, or 6 to pin nothing
  ## by stars.
  #min_rating: 4
  ## Photos with one of these tags or a tag below it, of these people or in these albums, are always
  ## kept. Accepts a list of tags.
  #tags: [Family, People/Grandma, Albums/Wedding]
  ## Photos here are always kept. Written like the entries of exclude. Accepts a list of folders,
  ## files or patterns.
  #paths: [2019/Wedding]

## Photos to leave alone. A bare name matches at any depth; a path starts at the library. Accepts a
## list of folders, files or patterns.
#exclude: [Screenshots, 2024/scans, "*.gif"]

sidecar:
  ## xmp goes beside each photo. yaml is PhotoPrism's, and writes nothing into the library. Accepts
  ## xmp or yaml.
  #format: xmp
  ## For yaml: PhotoPrism's sidecar folder. Accepts a folder.
  #folder: ~/photoprism/storage/sidecar
  ## Tags only photos that are or once were archived. Accepts true or false.
  #only_archived: false

host:
  ## Your photo manager. auto finds the first three on this machine, and else writes as for digiKam.
  ## Accepts auto, digikam, darktable, lightroom, photoprism, immich or none.
  #name: auto
  ## Others that read the same folders. By default, those on this machine that have photos there.
  ## Accepts a list of such names.
  #shared_with: [digikam]
  ## Where the photo manager's database is. By default it is found through that program's own
  ## settings. Accepts digikam4.db, darktable's library.db, a .lrcat, or the folder of one.
  #database: ~/Pictures/digikam4.db
  ## For a database that rics cannot read (MySQL): confirms that its program saves all metadata to
  ## files. Accepts true or false.
  #writes_metadata: false
  ## Where PhotoPrism or Immich runs. Accepts an http or https address.
  #url: http://localhost:2342
  ## Holds PhotoPrism's app password or Immich's API key. Accepts the name of an environment
  ## variable.
  #token_env: RICS_TOKEN
  ## Holds that token, in place of the variable. Accepts a file.
  #token_file: ~/.config/rics/token
  ## How the host names your folders: in full, or for PhotoPrism from its originals folder on.
  ## Accepts lines of 'folder here: folder there'.
  #paths: {~/Pictures: /mnt/photos}

hooks:
  ## Run without a shell, in the config's folder, with the pass's changes as JSON on standard input.
  ## Accepts a list of commands, each a line or a list of words.
  #after_pass: [python3 ~/rics-plugin/hooks/notify.py]
  ## How long each may take. Accepts seconds, up to a day.
  #timeout: 300

## How many photos are read at a time. 0 is one per core, up to 16. Accepts 0 to 256.
#workers: 1

## The image model. With another one, interests and about need `rics fit` first. Accepts default,
## paper, or the name of a timm model.
#model: default

## In place of its download. Accepts an ONNX file of the YuNet face detector.
#face_model: ~/models/yunet.onnx

## How a budget is spent. paper and random are there for comparison. Accepts default, paper or
## random.
#sampler: default

## Where the index is kept. By default in your data folder, one per library. Accepts a folder
## outside the library.
#state_dir: ~/rics-state
