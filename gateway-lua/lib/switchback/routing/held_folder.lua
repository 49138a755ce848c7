-- Lets workers into a folder whose parents only the master may enter. The master opens it, and the workers, who
-- inherit the descriptor, reach it through /proc. The FFI only asks for the descriptor's number, which Lua hides.
-- Nothing plainer will do: the master runs no Lua after it starts, so it cannot write for them; an inherited file
-- cannot be replaced atomically; and nginx enters `working_directory` only after it has given up root.

local ffi = require("ffi")

ffi.cdef("int fileno(void *stream);")

local held_folder = {}

-- Keeps the files from the garbage collector, which would close them.
held_folder.files = {}

---@param path string
---@return string path for the workers; the same where there is no /proc
function held_folder.open(path)
  local folder = io.open(path)
  local alias = folder and "/proc/self/fd/" .. ffi.C.fileno(folder)
  local probe = alias and io.open(alias)
  if not (alias and probe) then
    return path
  end
  probe:close()
  held_folder.files[alias] = folder
  return alias
end

return held_folder
