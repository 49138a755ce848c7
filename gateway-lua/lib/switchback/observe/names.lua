-- What the name of a field says about it.

local remembering = require("switchback.remembering")

local MAX_REMEMBERED = 2000

local names = {}

---@alias FieldRole
---| "order"
---| "volatile" # a signature, nonce, timestamp or trace id
---| "amount"
---| "method" # how it is paid
---| "party" # who pays or is paid, or for what
---| "refund"
---| "result" # only news about a payment has it
---| "number" # of something else, which may be the order
---| "other"

---@param text string
---@return table<string, true>
function names.set_of(text)
  local set = {}
  for word in text:gmatch("%S+") do
    set[word] = true
  end
  return set
end
local set_of = names.set_of

local ORDERS = set_of("order bill invoice booking")
local NUMBERS = set_of("id no sn num number code ref reference")
local MERCHANTS = set_of("out mch mer merchant shop biz client")
local DEALS = set_of("trade txn transaction ref reference")
local VOLATILE = set_of([[
  sign sig signature signdata signvalue signmsg paysign hmac checksum nonce noncestr random randomstr timestamp ts time
  reqtime requesttime reqtimestamp requesttimestamp clienttime clienttimestamp sendtime sentat signtime txntime traceid
  traceparent spanid requestid reqid correlationid msgid messageid
]])
-- Anywhere else, `time` may be a booking's and `nonce` a card's.
local ENVELOPES = set_of("head header meta auth common")
local RESULT =
  set_of("resultcode returncode tradestatus tradestate successtime timeend paidat notifyid notifytime")
local METHOD = set_of([[
  waycode channel channelcode paychannel paytype payway paymethod paymode paymenttype paymentmethod paymentchannel
  tradetype source wallet authcode
]])
local AMOUNT = set_of("amount amt fee price total money cents fen")
local PLAIN_AMOUNT = set_of("amount amt price money")
local REFUND_AMOUNT = set_of([[
  refundamount refundamt refundfee refundprice refundmoney refundcents refundfen refundamountvalue amountrefund
]])
local SUM = set_of("amount amt total money")
local BESIDE_A_SUM = set_of([[
  fee price value cents fen yuan minor in pay payment order trade txn trans transaction data biz content body params
  request
]])
local CURRENCY = set_of("currency currencycode transcurrency feetype")
local PARTY = set_of([[
  user customer cust member buyer payer client account acct uid openid unionid card pan cvv cvc iban phone mobile tel
  email mail name address ip device terminal session token password secret key auth app appid mch mchid merchant partner
  pid seller store shop tenant product goods sku item coupon
]])

names.WORDS = {}
for _, set in ipairs({
  ORDERS,
  NUMBERS,
  MERCHANTS,
  DEALS,
  VOLATILE,
  ENVELOPES,
  RESULT,
  METHOD,
  AMOUNT,
  BESIDE_A_SUM,
  PARTY,
}) do
  for word in pairs(set) do
    names.WORDS[word] = true
  end
end

---@param name string
---@return string[] words in lower case, however they are joined
function names.words(name)
  local words = {}
  for word in name:gsub("(%l)(%u)", "%1 %2"):lower():gmatch("%a+") do
    words[#words + 1] = word
  end
  return words
end

---@param name string
---@param set table<string, true>
---@return boolean
local function has_word(name, set)
  for _, word in ipairs(names.words(name)) do
    if set[word] then
      return true
    end
  end
  return false
end

---@param path string dotted
---@return string leaf its last part, in lower case and without separators
function names.leaf(path)
  return (path:match("[^.]*$"):lower():gsub("[_-]", ""))
end

---@param text string
---@param set table<string, true>
---@return string? rest what comes before the longest of these endings
local function without_ending(text, set)
  for length = 0, #text - 1 do
    if set[text:sub(length + 1)] then
      return text:sub(1, length)
    end
  end
end

---@param path string dotted
---@return integer? rank of a field that is named as an order is; the lowest is the likeliest
local function order_rank(path)
  local leaf = names.leaf(path)
  -- As in order.id.
  leaf = NUMBERS[leaf] and names.leaf(path:match("^(.*)%.") or "") .. leaf or leaf
  local thing = without_ending(leaf, NUMBERS)
  local owner = without_ending(thing or leaf, ORDERS)
  if MERCHANTS[owner] or MERCHANTS[without_ending(leaf, DEALS) or without_ending(thing or "", DEALS)] then
    return 1
  elseif owner == "" then
    return thing and 2 or 3
  elseif thing and owner then
    return 3
  end
  return (DEALS[thing] or DEALS[leaf] or thing == "biz") and 4 or nil
end

---@param path string dotted
---@return FieldRole role
---@return integer? rank of an order
local function role_of(path)
  local leaf, rank, parent = names.leaf(path), order_rank(path), path:match("^(.*)%.")
  if path:lower():find("refund", 1, true) then
    return (leaf:find("status$") or leaf:find("state$")) and "result" or "refund"
  elseif rank then
    return "order", rank
  elseif VOLATILE[leaf] and (not parent or ENVELOPES[parent:lower()]) then
    return "volatile"
  elseif METHOD[leaf] then
    return "method"
  elseif RESULT[leaf] then
    return "result"
  elseif
    has_word(path:match("[^.]*$"), AMOUNT) and leaf ~= "feetype" or path:lower():find("amount%.value$")
  then
    return "amount"
  elseif has_word(path, PARTY) then
    return "party"
  end
  return without_ending(leaf, NUMBERS) and "number" or "other"
end

---@alias RefundPart
---| "number" # the merchant's own for the refund
---| "possible_number"
---| "amount" # named as the refund's
---| "plain_amount" # the refund's, unless there is another
---| "other_amount" # such as what was paid

---@param path string dotted
---@return RefundPart? part that the field would play in a refund
function names.refund_part(path)
  local role, leaf = names.role(path), names.leaf(path)
  local whole = path:lower():gsub("[._-]", "")
  local thing = without_ending(whole, NUMBERS)
  if role == "amount" then
    return (PLAIN_AMOUNT[leaf] or whole:find("amountvalue$")) and "plain_amount" or "other_amount"
  elseif leaf == "outrequestno" then
    return "number"
  elseif role ~= "refund" then
    return role == "number" and "possible_number" or nil
  elseif without_ending(whole, REFUND_AMOUNT) and not whole:find("settle") then
    return "amount"
  elseif has_word(path, AMOUNT) or leaf == "refund" then
    return "other_amount"
  end
  local owner = thing and (thing:match("^(.*)refund$") or thing:match("^(.*)refundorder$"))
  if owner then
    return (owner == "" or without_ending(owner, MERCHANTS)) and "number" or "possible_number"
  end
  return thing and "possible_number" or nil
end

---@param path string dotted
---@return boolean whether it is named as all that is paid, and not as a discount, a fee or an item's price
function names.is_sum(path)
  for _, word in ipairs(names.words(path)) do
    if not SUM[word] and not BESIDE_A_SUM[word] then
      return false
    end
  end
  return has_word(path, SUM)
end

---@param path string dotted
---@return boolean
function names.is_currency(path)
  return CURRENCY[names.leaf(path)] ~= nil
end

---@param segment string of a URL's path
---@return boolean whether an order's number would come next
function names.is_orders(segment)
  return ORDERS[segment:lower():gsub("s$", "")] ~= nil
end

-- The same few names come with every write.
names.words = remembering(MAX_REMEMBERED, names.words)
names.leaf = remembering(MAX_REMEMBERED, names.leaf)
local roles = remembering(MAX_REMEMBERED, function(path)
  return { role_of(path) }
end)

---@param path string dotted
---@return FieldRole role
---@return integer? rank of an order
function names.role(path)
  local known = roles(path)
  return known[1], known[2]
end

return names
