package dev.switchback.nginx;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NginxProgramTest {
  @TempDir private Path modules;

  @BeforeEach
  void installModules() throws IOException {
    Files.createFile(modules.resolve("ndk_http_module.so"));
    Files.createFile(modules.resolve("ngx_http_lua_module.so"));
  }

  private NginxProgram built(String version, String arguments) {
    return new NginxProgram(
        Path.of("/usr/bin/server"),
        "nginx version: %s\nconfigure arguments: --modules-path=%s %s"
            .formatted(version, modules, arguments));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--add-module=../ngx_lua-0.10.28", "--add-module=/src/lua-nginx-module"})
  void oneWithLuaBuiltInLoadsNothing(String arguments) {
    assertThat(built("nginx/1.27.1", arguments).modules()).isEmpty();
    assertThat(built("nginx/1.27.1", arguments).fault()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "--add-dynamic-module=/src/lua-nginx-module",
        "--add-module=/src/stream-lua-nginx-module --add-module=../ngx_lua_upstream-0.07"
      })
  void anyOtherLoadsFromItsOwnModulesFolder(String arguments) {
    assertThat(built("nginx/1.22.1", arguments).modules())
        .containsExactly(
            modules.resolve("ndk_http_module.so"), modules.resolve("ngx_http_lua_module.so"));
  }

  @Test
  void oneWithoutLuaIsNamed() throws IOException {
    Files.delete(modules.resolve("ngx_http_lua_module.so"));

    assertThat(built("nginx/1.22.1", "").fault().orElseThrow()).contains("has no Lua module");
  }

  @ParameterizedTest
  @CsvSource({
    "1.9.15.1, true",
    "1.19.9.1, true",
    "1.21.4.1, true",
    "1.21.4.2, false",
    "1.25.3.1, false"
  })
  void openRestyMustBeRecentEnough(String version, boolean isTooOld) {
    assertThat(built("openresty/" + version, "--add-module=../ngx_lua-0.10.21").fault().isPresent())
        .isEqualTo(isTooOld);
  }
}
