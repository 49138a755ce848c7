-- Takes a gateway's counts for the daemon. A call may be repeated: the daemon knows a count by its sender and serial.
-- ARGV: prefix, sender, the serial before the first, then lines of "second channel counted currency times amount".
-- The reply is 1, or 0 while the stream is full.

local MAX_LENGTH = 250000

local stream, sender, before = ARGV[1] .. "hc:tally:counts", ARGV[2], tonumber(ARGV[3])

if redis.call("XLEN", stream) + #ARGV - 3 > MAX_LENGTH then
  return 0
end
for i = 4, #ARGV do
  redis.call("XADD", stream, "*", "count", ("%s %d %s"):format(sender, before + i - 3, ARGV[i]))
end
return 1
