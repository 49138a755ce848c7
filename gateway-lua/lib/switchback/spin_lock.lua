-- Lets one worker at a time change an entry that the workers share. Some phases cannot sleep, so the others spin.

-- Only a worker that has died should lose its lock. A container's CPU quota can stop a live one for 100 ms.
local LIFE_S = 0.5

local spin_lock = {}

---Nothing may yield until the lock is released.
---@param locks ngx.shared.DICT
---@param name string
function spin_lock.take(locks, name)
  while select(2, locks:add(name, true, LIFE_S)) == "exists" do
    ngx.update_time()
  end
end

---@param locks ngx.shared.DICT
---@param name string
function spin_lock.release(locks, name)
  locks:delete(name)
end

return spin_lock
