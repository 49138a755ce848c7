package dev.switchback.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.config.Address;
import dev.switchback.config.ConfigException;
import dev.switchback.config.ConfigFile;
import dev.switchback.config.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisConfigTest {
  @TempDir Path dir;

  @Test
  void aUrlCarriesLoginAndDatabase() throws IOException {
    RedisConfig redis = read("{url: 'rediss://shop:a+b%40c@[::1]/2'}");

    assertThat(redis.address()).isEqualTo(new Address("::1", 6379));
    assertThat(redis.login())
        .isEqualTo(new RedisConfig.Login(2, true, null, "shop", new Secret("a+b@c")));
    assertThat(redis.toString()).doesNotContain("a+b");
  }

  @Test
  void sentinelsShareTlsButNotTheLoginOfRedis() throws IOException {
    RedisConfig redis =
        read("{tls: true, db: 1, password: secret, sentinel: {master: m, nodes: ['a:1', 'b:2']}}");

    assertThat(redis.login())
        .isEqualTo(new RedisConfig.Login(1, true, null, null, new Secret("secret")));
    assertThat(redis.sentinel())
        .extracting(RedisConfig.Sentinel::login)
        .isEqualTo(new RedisConfig.Login(0, true, null, null, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {prefix: shop}                                        | redis.url            | is required
          {url: 'http://:secret@a'}                             | redis.url            | redis://
          {url: 'redis://:secret@a/zero'}                       | redis.url            | database number
          {url: 'redis://a', username: shop}                    | redis.password       | is required
          {url: 'redis://a', prefix: 'a b'}                     | redis.prefix         | letters, digits
          {url: 'redis://a', ca_file: switchback.yml}           | redis.ca_file        | rediss://
          {url: 'redis://a', sentinel: {master: m, nodes: a:1}} | redis.url            | not both
          {url: 'redis://a', cluster: {nodes: a:1}}             | redis.url            | not both
          {cluster: {nodes: a:1}, sentinel: {master: m}}        | redis.sentinel       | not both
          {url: 'redis://a', cluster: ~}                        | redis.cluster        | has no value
          {cluster: {nodes: []}}                                | redis.cluster.nodes  | is required
          {cluster: {nodes: a:1}, db: 2}                        | redis.db             | only database 0
          {sentinel: {master: m}}                               | redis.sentinel.nodes | is required
          {sentinel: {master: m, nodes: [a]}}                   | redis.sentinel.nodes | host:port
          """)
  void aMistakeNamesItsKeyAndCauseButNoSecret(String section, String key, String cause) {
    assertThatThrownBy(() -> read(section))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(key, cause)
        .hasMessageNotContaining("secret");
  }

  private RedisConfig read(String section) throws IOException {
    Path file = Files.writeString(dir.resolve("switchback.yml"), "redis: " + section);
    return ConfigFile.read(file, Map.of(), root -> RedisConfig.read(root.section("redis")));
  }
}
