---@param path string
---@return string? text, string? err
return function(path)
  local file, unopened = io.open(path, "rb")
  if not file then
    return nil, unopened
  end
  local text, err = file:read("*a")
  file:close()
  return text, err
end
