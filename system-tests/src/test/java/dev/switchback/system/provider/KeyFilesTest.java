package dev.switchback.system.provider;

import static dev.switchback.system.provider.Accounts.Kind.ALIPAY_CERTIFICATES;
import static dev.switchback.system.provider.Accounts.Kind.ALIPAY_PUBLIC_KEY;
import static dev.switchback.system.provider.Accounts.Kind.WECHAT_CERTIFICATES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.daemon.Config;
import dev.switchback.harness.Program;
import dev.switchback.provider.Fault;
import dev.switchback.provider.Provider;
import dev.switchback.provider.Providers;
import dev.switchback.sandbox.alipay.AlipayKeys;
import dev.switchback.sandbox.keys.Certificate;
import dev.switchback.sandbox.keys.RsaKey;
import dev.switchback.sandbox.wechat.WechatKeys;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.provider.Accounts.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyFilesTest extends AdapterTest {
  private static final String PRIVATE = "private_key_file";

  private final WechatKeys wechat = accounts.sandbox().wechat().keys();
  private final AlipayKeys alipay = accounts.sandbox().alipay().keys();

  @Test
  void aWrongFileFailsCheckWithTheFileAndTheCause() throws IOException {
    String pem = Files.readString(wechat.merchantKeyFile());
    Kind kind = WECHAT_CERTIFICATES;

    assertWrong(kind, PRIVATE, accounts.file("absent.pem"), "does not exist");
    assertWrong(kind, PRIVATE, written(""), "is empty");
    assertWrong(kind, PRIVATE, written(pem.substring(0, 900)), "cut off");
    assertWrong(kind, PRIVATE, wechat.merchantCertificateFile(), "holds a CERTIFICATE");
    assertWrong(kind, PRIVATE, converted("pkey", "-aes128", "-passout", "pass:abcd"), "passphrase");
    assertWrong(kind, "certificate_file", wechat.platformCertificateFile(), "not the certificate");
    assertWrong(ALIPAY_PUBLIC_KEY, "alipay_public_key_file", converted("pkey", "-pubout"), "own");
    assertWrong(
        ALIPAY_CERTIFICATES, "root_certificate_file", wechat.platformCertificateFile(), "a root");
  }

  private void assertWrong(Kind kind, String key, Path file, String cause) throws IOException {
    Program.Result check = check(kind, key, file);

    assertThat(check.exit()).as("%s", check).isNotZero();
    assertThat(check.out() + check.err())
        .contains(file.toString(), cause)
        .doesNotContain(wechat.apiV3Key(), Files.readAllLines(wechat.merchantKeyFile()).get(3));
  }

  @Test
  void aPrivateKeyIsReadInEveryFormThatProvidersHandOut() throws Exception {
    String pkcs8 = Files.readString(alipay.appKeyFile());
    String pkcs1 = Files.readString(converted("rsa", "-traditional"));
    for (String pem : List.of(pkcs8, pkcs1)) {
      String bare = pem.replaceAll("-----.*-----|\n", "");
      for (String text : List.of(pem, bare, "\uFEFF" + pem.replace("\n", "\r\n"))) {
        Map<String, String> change = Map.of(PRIVATE, written(text).toString());
        accounts.connect(ALIPAY_PUBLIC_KEY, change, Clock.systemUTC()).probe(TIMEOUT);
      }
    }
    assertThat(accounts.sandbox().alipay().calls()).isEqualTo(6);
  }

  @Test
  void checkWarnsFourteenDaysBeforeOurCertificateEndsAndFailsAfter() throws IOException {
    assertThat(checkWithCertificate(Duration.ofDays(15)).out()).doesNotContain("expire");
    Program.Result soon = checkWithCertificate(Duration.ofDays(13));
    assertThat(soon.exit()).isZero();
    assertThat(soon.out() + soon.err()).contains("the merchant certificate expires");
    assertThat(checkWithCertificate(Duration.ofHours(-1)).exit()).isNotZero();
  }

  private Program.Result checkWithCertificate(Duration life) throws IOException {
    String pem = Certificate.root("test").issue("shop", RsaKey.of("wechat merchant"), life).pem();
    return check(WECHAT_CERTIFICATES, "certificate_file", written(pem));
  }

  @Test
  void theEndOfADownloadedCertificateIsWatchedToo() throws Exception {
    wechat.rotate(Duration.ofDays(13));
    wechat.retireOld();
    Provider provider = accounts.connect(WECHAT_CERTIFICATES);

    provider.probe(TIMEOUT);

    assertThat(provider.expiries())
        .filteredOn(expiry -> expiry.isNear(Instant.now()))
        .extracting(Provider.Expiry::certificate)
        .containsExactly("platform");
  }

  @Test
  void aReplacedFileIsTakenUpAndABrokenOneLeavesTheOldKeysServing() throws Exception {
    Providers providers = new Providers(Clock.systemUTC());
    providers.configure(Config.load(accounts.configFile(ALIPAY_PUBLIC_KEY, Map.of())).providers());

    alipay.rotate();
    assertFault(
        Fault.CREDENTIALS, "signature", () -> providers.byChannel().get("alipay").probe(TIMEOUT));
    providers.rereadKeyFiles();
    providers.byChannel().get("alipay").probe(TIMEOUT);

    Files.writeString(alipay.alipayPublicKeyFile(), "-----BEGIN PUB");
    providers.rereadKeyFiles();
    providers.byChannel().get("alipay").probe(TIMEOUT);
    assertThat(providers.keyFilesValid("alipay")).isFalse();
  }

  private Program.Result check(Kind kind, String key, Path file) {
    Path config = accounts.configFile(kind, Map.of(key, file.toString()));
    return Stack.command("check", "-c", config.toString());
  }

  private Path written(String text) throws IOException {
    return Files.writeString(accounts.file("written.pem"), text);
  }

  /** The Alipay application's key, as OpenSSL rewrites it. */
  private Path converted(String... arguments) throws IOException {
    List<String> command =
        Stream.of(List.of("openssl"), List.of(arguments), List.of("-in", "" + alipay.appKeyFile()))
            .flatMap(List::stream)
            .toList();
    Program.Result result = Program.run(Path.of("."), command);
    assertThat(result.exit()).as("%s", result).isZero();
    return written(result.out());
  }
}
