-- Reads the choice that rics leaves beside the plug-in. The file is only ever matched as text.

local LrErrors = import "LrErrors"
local LrFileUtils = import "LrFileUtils"

local Choice = {}

-- Gives the keepers' UUIDs, and for each archived photo its stars, flag and last change as rics saw them.
function Choice.read(path)
  local function refuse(cause)
    LrErrors.throwUserError(path .. ": " .. cause .. ". Run rics again. No collection was changed.")
  end

  local text = LrFileUtils.exists(path) and LrFileUtils.readFile(path) or refuse("not found")
  local lines = text:gsub("\r", ""):match("^rics choice 1(\n.-)end\n$") or refuse("cut short, or of another version")
  local kept, archived = {}, {}
  for line in lines:gmatch("[^\n]+") do
    local keeper = line:match("^keep ([%w-]+)$")
    local uuid, stars, flag, touched = line:match("^archive ([%w-]+) (%-?%d+) (%-?%d+) (%-?%d+%.%d+)$")
    if keeper then
      kept[keeper] = true
    elseif uuid then
      archived[uuid] = { stars = tonumber(stars), flag = tonumber(flag), touched = tonumber(touched) }
    else
      refuse("has a line that rics did not write")
    end
  end
  return kept, archived
end

return Choice
