-- Bloomwire for LuaJIT, which reads the installed declarations.

local ffi = require("ffi")

local prefix = os.getenv("BLOOMWIRE_PREFIX") or "/usr/local"
local declarations = assert(io.open(prefix .. "/include/bloomwire_ffi.h"))
ffi.cdef(declarations:read("*a"))
declarations:close()
local C = ffi.load("bloomwire")

-- Every status passes through here, so that no error can read as "absent".
local function check(status)
  if status < 0 then
    error(ffi.string(C.bloomwire_status_name(status)) .. ": " .. ffi.string(C.bloomwire_strerror(status)), 0)
  end
  return status
end

local Filter = { C = C }
Filter.__index = Filter

local function open(constructor, ...)
  local handle = ffi.gc(ffi.new("bloomwire_filter"), C.bloomwire_free)
  check(constructor(handle, ...))
  return setmetatable({ handle = handle }, Filter)
end

-- An empty filter for this many keys at this false-positive rate.
function Filter.new(keys, rate)
  assert(keys >= 0, "keys must not be negative")
  return open(C.bloomwire_new, keys, rate)
end

-- Checks a file and copies it. The secret is nil for a filter that has none.
function Filter.from_bytes(file, secret)
  assert(secret == nil or #secret == C.BLOOMWIRE_SECRET_BYTES, "a secret has 16 bytes")
  return open(C.bloomwire_from_bytes, file, #file, secret)
end

-- A key is a string, a whole number or a 64-bit integer such as 42ULL.
local function probe(handle, key, of_bytes, of_integer)
  if type(key) == "string" then
    return check(of_bytes(handle, key, #key))
  end
  assert(type(key) == "cdata" or (key % 1 == 0 and math.abs(key) < 2 ^ 53), "a number key must be a safe integer")
  return check(of_integer(handle, ffi.cast("int64_t", key)))
end

-- Adds a key, and tells whether it was new.
function Filter:insert(key)
  return probe(self.handle, key, C.bloomwire_insert, C.bloomwire_insert_u64) == C.BLOOMWIRE_ABSENT
end

-- False if the key is certainly absent, and true if it may be present.
function Filter:contains(key)
  return probe(self.handle, key, C.bloomwire_contains, C.bloomwire_contains_u64) ~= C.BLOOMWIRE_ABSENT
end

function Filter:clear()
  check(C.bloomwire_clear(self.handle))
end

function Filter:to_bytes()
  local len = C.bloomwire_file_len(self.handle)
  local file = ffi.new("uint8_t[?]", len)
  check(C.bloomwire_write(self.handle, file, len))
  return ffi.string(file, len)
end

return Filter
