std = "ngx_lua"
max_line_length = false -- StyLua decides that.
include_files = { "gateway-lua/**/*.lua", "system-tests/src/**/*.lua" }

files["gateway-lua/spec"] = { std = "ngx_lua+busted" }
files["gateway-lua/redis"] = {
  std = "lua51",
  read_globals = { "redis", "cjson", "cmsgpack", "struct", "bit", "KEYS", "ARGV" },
}
