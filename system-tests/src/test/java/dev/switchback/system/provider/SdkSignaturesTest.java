package dev.switchback.system.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.alipay.api.internal.util.AlipaySignature;
import com.wechat.pay.java.core.Config;
import com.wechat.pay.java.core.RSAPublicKeyConfig;
import com.wechat.pay.java.core.auth.WechatPay2Credential;
import com.wechat.pay.java.core.cipher.SignatureResult;
import dev.switchback.provider.Fault;
import dev.switchback.provider.Provider;
import dev.switchback.sandbox.web.Form;
import dev.switchback.sandbox.wechat.WechatKeys;
import dev.switchback.sandbox.wechat.WechatPay;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Received;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.provider.Accounts.Kind;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** RSA with PKCS#1 padding is deterministic, so the same request must get the same signature. */
class SdkSignaturesTest extends AdapterTest {
  private static final Pattern PARAMETER = Pattern.compile("(\\w+)=\"([^\"]*)\"");

  @AutoClose private final Backend recorder = Backend.start();

  @Test
  void ourAuthorizationHeaderIsTheOneThatWechatPaysSdkMakes() throws Exception {
    WechatKeys keys = accounts.sandbox().wechat().keys();
    Config sdk =
        new RSAPublicKeyConfig.Builder()
            .merchantId(WechatPay.MERCHANT_ID)
            .merchantSerialNumber(keys.merchantSerial())
            .privateKeyFromPath(keys.merchantKeyFile().toString())
            .publicKeyFromPath(keys.publicKeyFile().toString())
            .publicKeyId(keys.publicKeyId())
            .apiV3Key(keys.apiV3Key())
            .build();

    for (Received request : requestsOf(recorded(Kind.WECHAT_CERTIFICATES), "order|1*")) {
      String header = request.header("Authorization");
      Map<String, String> ours = parameters(header);
      SignatureResult theirs = sdk.createSigner().sign(messageOf(sdk, request, ours));

      assertThat(header).startsWith(sdk.createCredential().getSchema() + " ");
      assertThat(ours)
          .containsEntry("signature", theirs.getSign())
          .containsEntry("serial_no", theirs.getCertificateSerialNumber());
    }
  }

  /** The SDK's public call draws its own nonce and time, so its message builder is asked. */
  private static String messageOf(Config sdk, Received request, Map<String, String> ours)
      throws ReflectiveOperationException {
    Method build =
        WechatPay2Credential.class.getDeclaredMethod(
            "buildMessage", String.class, long.class, URI.class, String.class, String.class);
    build.setAccessible(true);
    return (String)
        build.invoke(
            sdk.createCredential(),
            ours.get("nonce_str"),
            Long.parseLong(ours.get("timestamp")),
            URI.create(request.target()),
            request.method(),
            request.text());
  }

  @ParameterizedTest
  @EnumSource(names = {"ALIPAY_CERTIFICATES", "ALIPAY_PUBLIC_KEY"})
  void ourSignIsTheOneThatAlipaysSdkMakes(Kind kind) throws Exception {
    for (Received request : requestsOf(recorded(kind), "绿茶 100% A+B&c=d")) {
      Map<String, String> form = form(request);
      String ours = form.remove("sign");

      assertThat(ours)
          .isEqualTo(
              AlipaySignature.rsaSign(
                  AlipaySignature.getSignContent(form), alipayKey(), "UTF-8", "RSA2"));
    }
  }

  private List<Received> requestsOf(Provider provider, String order) {
    List<ThrowingCallable> calls =
        List.of(
            () -> provider.query(order, Instant.now(), TIMEOUT),
            () -> provider.close(order, Instant.now(), TIMEOUT),
            () -> provider.createTestOrder(order, TIMEOUT));
    calls.forEach(call -> assertFault(Fault.DOWN, "HTTP 503", call));
    assertThat(recorder.received()).hasSameSizeAs(calls);
    return recorder.received();
  }

  private Provider recorded(Kind kind) {
    recorder.answer(request -> Reply.status(503));
    return accounts.connect(kind, Map.of("hosts", List.of(recorder.url())), Clock.systemUTC());
  }

  private static Map<String, String> parameters(String authorization) {
    return PARAMETER
        .matcher(authorization)
        .results()
        .collect(Collectors.toMap(pair -> pair.group(1), pair -> pair.group(2)));
  }

  private static Map<String, String> form(Received request) {
    return Form.parse(URI.create(request.target()).getRawQuery() + "&" + request.text(), UTF_8);
  }

  private String alipayKey() throws Exception {
    return Files.readString(accounts.sandbox().alipay().keys().appKeyFile())
        .replaceAll("-----.*-----|\n", "");
  }
}
