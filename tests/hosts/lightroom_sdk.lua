-- A stand-in for the part of Lightroom's SDK that the plug-in uses. Any other call fails, so it can change no photo.
-- Usage: lua lightroom_sdk.lua PLUGIN, with Lua on standard input that returns {photos, collections, isBusy}.

local folder, scene = arg[1], assert((loadstring or load)(io.read("*a")))()
local writes, isWriting, isInTask = 0, false, false
local photos, byName, collections = {}, {}, {}
local FIELDS = { uuid = 1, rating = 1, pickStatus = 1, lastEditTime = 1, isVirtualCopy = 1, masterPhoto = 1 }

for number, fields in ipairs(scene.photos) do
  photos[number] = { localIdentifier = number }
  byName[fields.name] = photos[number]
end

local function collection(members, madeIn)
  local function changing(value)
    return function(_, some)
      assert(isWriting, "no write access")
      for _, photo in ipairs(some) do members[photo] = value end
    end
  end
  local function getPhotos()
    assert(not (isWriting and madeIn == writes), "made in this write")
    local found = {}
    for photo in pairs(members) do found[#found + 1] = photo end
    return found
  end
  return { addPhotos = changing(true), removePhotos = changing(nil), getPhotos = getPhotos }
end

for path, names in pairs(scene.collections) do
  local members = {}
  for _, name in ipairs(names) do members[byName[name]] = true end
  collections[path] = collection(members)
end

local catalog = {}

function catalog:withWriteAccessDo(name, action, options)
  assert(isInTask and not isWriting and type(name) == "string" and options.timeout)
  if scene.isBusy then return "aborted" end
  writes, isWriting = writes + 1, true
  action()
  isWriting = false
  return "executed"
end

function catalog:createCollectionSet(name, parent, canReturnPrior)
  assert(isWriting and not parent and canReturnPrior)
  return { name = name, madeIn = writes }
end

function catalog:createCollection(name, parent, canReturnPrior)
  assert(isWriting and parent.madeIn ~= writes and canReturnPrior)
  local path = parent.name .. "/" .. name
  collections[path] = collections[path] or collection({}, writes)
  return collections[path]
end

function catalog:getAllPhotos() return photos end

function catalog:batchGetRawMetadata(some, keys)
  local found = {}
  for _, photo in ipairs(some) do
    local own = scene.photos[photo.localIdentifier]
    own.isVirtualCopy, own.masterPhoto = own.master ~= nil, byName[own.master or own.name]
    found[photo] = {}
    for _, key in ipairs(keys) do found[photo][key] = assert(FIELDS[key], key) and own[key] end
  end
  return found
end

local function say(...) print(table.concat({ ... }, "\t")) end
local function nothing() end

local SDK = {
  LrApplication = { activeCatalog = function() return catalog end },
  LrDialogs = {
    attachErrorDialogToFunctionContext = nothing,
    message = function(message, info) say("message", message, info or "") end,
  },
  LrErrors = { throwUserError = function(text) error({ text }) end },
  LrFileUtils = {
    exists = function(path) return io.open(path) and "file" or false end,
    readFile = function(path) return io.open(path, "rb"):read("*a") end,
  },
  LrFunctionContext = {
    postAsyncTaskWithContext = function(_, task)
      isInTask = true
      local isDone, fault = pcall(task, {})
      if not isDone then say("error", (assert(type(fault) == "table" and fault[1], fault))) end
    end,
  },
  LrPathUtils = { child = function(parent, name) return parent .. "/" .. name end },
  LrProgressScope = function() return { setPortionComplete = nothing, done = nothing } end,
}

function import(name) return assert(SDK[name], name) end
function require(name) return dofile(folder .. "/" .. name .. ".lua") end
_PLUGIN = { path = folder }

dofile(folder .. "/" .. dofile(folder .. "/Info.lua").LrLibraryMenuItems[1].file)

for path, own in pairs(collections) do
  local names = {}
  for place, photo in ipairs(own:getPhotos()) do names[place] = photo.localIdentifier end
  say(path, table.concat(names, "\t"))
end
