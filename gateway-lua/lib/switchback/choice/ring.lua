-- A cycle of channels in which each has its share of the slots, spread as evenly as they can be.

local MAX_SLOTS = 1000

local ring = {}

---@param shares number[] that add up to 1
---@return integer length the shortest that holds the shares exactly, or the longest allowed
local function length_for(shares)
  for length = #shares, MAX_SLOTS do
    local is_exact = true
    for _, share in ipairs(shares) do
      local slots = share * length
      if slots < 0.5 or math.abs(slots - math.floor(slots + 0.5)) > 1e-9 then
        is_exact = false
        break
      end
    end
    if is_exact then
      return length
    end
  end
  return MAX_SLOTS
end

---Rounds the running total, so that the errors do not add up. No share, however small, goes without a slot.
---@param shares number[]
---@return integer[] counts
---@return integer length
local function slot_counts(shares)
  local wanted = length_for(shares)
  local counts, length, running, given = {}, 0, 0, 0
  for index, share in ipairs(shares) do
    running = running + share * wanted
    local count = math.floor(running + 0.5) - given
    given = given + count
    counts[index] = math.max(1, count)
    length = length + counts[index]
  end
  return counts, length
end

---Smooth weighted round robin: each slot goes to whoever is owed the most.
---@generic T
---@param members T[]
---@param shares number[] one for each member; they add up to 1
---@return T[]
function ring.build(members, shares)
  local counts, length = slot_counts(shares)
  local slots, owed = {}, {}
  for slot = 1, #members > 0 and length or 0 do
    local best = 1
    for index = 1, #members do
      owed[index] = (owed[index] or 0) + counts[index]
      if owed[index] > owed[best] then
        best = index
      end
    end
    owed[best] = owed[best] - length
    slots[slot] = members[best]
  end
  return slots
end

return ring
