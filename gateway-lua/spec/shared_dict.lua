-- An nginx shared dict that never fills, and whose entries never expire.

return function()
  local values, dict = {}, {}
  function dict.get(_, key)
    return values[key]
  end
  function dict.set(_, key, value)
    values[key] = value
    return true
  end
  function dict.add(_, key, value)
    if values[key] ~= nil then
      return false, "exists"
    end
    return dict:set(key, value)
  end
  function dict.incr(_, key, step, start)
    values[key] = (values[key] or start) and (values[key] or start) + step
    return values[key]
  end
  function dict.delete(_, key)
    values[key] = nil
  end
  function dict.rpush(_, key, value)
    values[key] = values[key] or {}
    table.insert(values[key], value)
    return #values[key]
  end
  function dict.lpop(_, key)
    return table.remove(values[key] or {}, 1)
  end
  function dict.llen(_, key)
    return #(values[key] or {})
  end
  function dict.get_keys()
    local keys = {}
    for key in pairs(values) do
      keys[#keys + 1] = key
    end
    return keys
  end
  dict.safe_add, dict.safe_set, dict.values = dict.add, dict.set, values
  return dict
end
