-- A script for wrk. Arguments: a name for the run, the body, then the names and values of headers.
-- luacheck: globals wrk init request done

function init(args)
  local run, body, headers = args[1], args[2], {}
  for index = 3, #args, 2 do
    headers[args[index]] = args[index + 1]
  end
  local fixed = wrk.format("POST", nil, headers, body)
  local count = 0

  -- The number has a fixed width, so that one Content-Length suits every request.
  local function unique()
    return ("%s-%09d"):format(run, count)
  end
  local template = fixed:gsub("Content%-Length: %d+", "Content-Length: " .. #body:gsub("{n}", unique()))
  local varies = fixed:find("{[nr]}")

  local function fill(kind)
    return kind == "n" and unique() or ("%03d"):format(math.random(0, 999))
  end

  function request()
    count = count + 1
    return varies and (template:gsub("{([nr])}", fill)) or fixed
  end
end

-- wrk asks for each request only if this name exists when the script is loaded.
function request() end

function done(summary, latency)
  local errors = summary.errors
  print(
    ('{"requests":%d,"errors":%d,"duration_us":%d,"p50_us":%d,"p99_us":%d}'):format(
      summary.requests,
      errors.connect + errors.read + errors.write + errors.timeout + errors.status,
      summary.duration,
      latency:percentile(50),
      latency:percentile(99)
    )
  )
end
