-- The library gives every handle the layout that the declarations give it, and exports every function.

local ffi = require("ffi")
local C = require("bloomwire").C

local declarations = assert(io.open(os.getenv("BLOOMWIRE_PREFIX") .. "/include/bloomwire_ffi.h")):read("*a")
local handles = 0
for name in declarations:gmatch("struct (bloomwire_[%w_]+) {%s+uint64_t opaque%[") do
  assert(C.bloomwire_size_of(name) == ffi.sizeof(name) and C.bloomwire_align_of(name) == ffi.alignof(name), name)
  handles = handles + 1
end
for name in declarations:gmatch("(bloomwire_[%w_]+)%(") do
  assert(C[name] ~= nil)
end
assert(handles > 5 and ffi.string(C.bloomwire_status_name(C.BLOOMWIRE_ERROR_WRONG_SECRET)) == "WRONG_SECRET")
