-- Fills the collections rics-keep and rics-archive from the choice. It changes no photo and no metadata.

local LrApplication = import "LrApplication"
local LrDialogs = import "LrDialogs"
local LrErrors = import "LrErrors"
local LrFunctionContext = import "LrFunctionContext"
local LrPathUtils = import "LrPathUtils"
local LrProgressScope = import "LrProgressScope"
local Choice = require "Choice"

local TITLE = "Update the rics collections"
local KEEP, ARCHIVE, ALWAYS_KEEP = "rics-keep", "rics-archive", "rics-always-keep"
local FIELDS = { "uuid", "rating", "pickStatus", "lastEditTime", "isVirtualCopy", "masterPhoto" }
local AT_ONCE, PATIENCE_SECONDS, ROUNDING_SECONDS = 2000, 30, 1

local function write(catalog, action)
  if catalog:withWriteAccessDo(TITLE, action, { timeout = PATIENCE_SECONDS }) ~= "executed" then
    LrErrors.throwUserError("Lightroom is busy, so the collections are not up to date. Try again.")
  end
end

-- What one write makes cannot be used until that write has ended.
local function collectionsIn(catalog)
  local set
  local collections = {}
  write(catalog, function() set = catalog:createCollectionSet("rics", nil, true) end)
  write(catalog, function()
    for _, name in ipairs { KEEP, ARCHIVE, ALWAYS_KEEP } do
      collections[name] = catalog:createCollection(name, set, true)
    end
  end)
  return collections
end

local function byNumber(photos)
  local found = {}
  for _, photo in ipairs(photos) do found[photo.localIdentifier] = photo end
  return found
end

-- Calls `visit` with each photo of the catalogue and its FIELDS.
local function forAll(catalog, progress, visit)
  local photos = catalog:getAllPhotos()
  for first = 1, #photos, AT_ONCE do
    local some = {}
    for place = first, math.min(first + AT_ONCE - 1, #photos) do some[#some + 1] = photos[place] end
    for photo, fields in pairs(catalog:batchGetRawMetadata(some, FIELDS)) do visit(photo, fields) end
    progress:setPortionComplete(first, #photos)
  end
end

-- A virtual copy has no flag of its own in the choice, so on one only a pick counts.
local function hasChanged(fields, seen)
  local flag = fields.isVirtualCopy and math.max(seen.flag, 0) or seen.flag
  return (fields.rating or 0) > math.max(seen.stars, 0)
    or (fields.pickStatus or 0) > flag
    or (fields.lastEditTime or 0) > seen.touched + ROUNDING_SECONDS
end

-- Gives the keepers and the archived photos by their numbers, and how many of the latter were spared.
local function sort(catalog, progress, kept, archived, pinned)
  local keep, archive, seen, looks, spared = {}, {}, {}, {}, 0
  forAll(catalog, progress, function(photo, fields)
    local number = photo.localIdentifier
    if kept[fields.uuid] then
      keep[number] = photo
    elseif archived[fields.uuid] then
      archive[number], seen[number] = photo, archived[fields.uuid]
    end
    if archive[number] or fields.isVirtualCopy then looks[number] = fields end
  end)
  for number, fields in pairs(looks) do
    local master = fields.isVirtualCopy and fields.masterPhoto.localIdentifier or number
    if archive[master] and (pinned[number] or hasChanged(fields, seen[master])) then
      archive[master], spared = nil, spared + 1
    end
  end
  return keep, archive, spared
end

local function lacking(photos, others)
  local found = {}
  for number, photo in pairs(photos) do
    if not others[number] then found[#found + 1] = photo end
  end
  return found
end

-- Gives how many photos it then has.
local function fill(catalog, collection, wanted)
  local members = byNumber(collection:getPhotos())
  local stale, new = lacking(members, wanted), lacking(wanted, members)
  if #stale + #new > 0 then
    write(catalog, function()
      if #stale > 0 then collection:removePhotos(stale) end
      if #new > 0 then collection:addPhotos(new) end
    end)
  end
  return #lacking(wanted, {})
end

LrFunctionContext.postAsyncTaskWithContext(TITLE, function(context)
  LrDialogs.attachErrorDialogToFunctionContext(context)
  local kept, archived = Choice.read(LrPathUtils.child(_PLUGIN.path, "choice.txt"))
  local catalog = LrApplication.activeCatalog()
  local progress = LrProgressScope { title = TITLE, functionContext = context }
  local collections = collectionsIn(catalog)
  local keep, archive, spared = sort(catalog, progress, kept, archived, byNumber(collections[ALWAYS_KEEP]:getPhotos()))
  -- The archive comes first: if Lightroom gets busy in between, no keeper is left in it.
  local inArchive = fill(catalog, collections[ARCHIVE], archive)
  local inKeep = fill(catalog, collections[KEEP], keep)
  progress:done()
  local note = string.format("Left out, since you have worked on them: %d. Run rics again to settle those.", spared)
  LrDialogs.message(string.format("%s: %d, %s: %d", KEEP, inKeep, ARCHIVE, inArchive), spared > 0 and note or nil, "info")
end)
