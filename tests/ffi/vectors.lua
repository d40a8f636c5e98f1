-- Makes the calls that crates/xtask/src/bindings/ffi.rs lists, and prints each answer.

local Filter = require("bloomwire")
local filter

local function bytes(word)
  return word and (word:sub(2):gsub("..", function(hex) return string.char(tonumber(hex, 16)) end))
end

local function call(verb, first, second)
  if verb == "open" then
    filter = Filter.from_bytes(bytes(first), bytes(second))
  elseif verb == "clear" then
    filter:clear()
  elseif verb == "write" then
    return (filter:to_bytes():gsub(".", function(byte) return ("%02x"):format(byte:byte()) end))
  else
    return filter[verb](filter, second and tonumber(first) * 0x100000000ULL + tonumber(second) or bytes(first))
  end
  return true
end

for line in io.lines(arg[1]) do
  local words = line:gmatch("%S+")
  local done, answer = pcall(call, words(), words(), (words()))
  print(done and tostring(answer) or answer:match("^[^:]*"))
end
