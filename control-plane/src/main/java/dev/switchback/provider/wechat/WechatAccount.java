package dev.switchback.provider.wechat;

import dev.switchback.config.ProviderConfig;
import dev.switchback.config.Secret;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import dev.switchback.provider.Provider;
import dev.switchback.provider.ProviderAccount;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

record WechatAccount(
    Merchant merchant,
    @Nullable String appId,
    Path privateKeyFile,
    @Nullable Path certificateFile,
    @Nullable String serialNo,
    Secret apiV3Key,
    Map<String, Path> publicKeys)
    implements ProviderAccount {
  static final String PUBLIC_KEY_PREFIX = "PUB_KEY_ID_";

  static WechatAccount read(Section provider) {
    WechatAccount account =
        new WechatAccount(
            new Merchant(
                provider.required("mch_id", Values::identifier),
                provider.optional("sub_mch_id", Values::identifier).orElse(null)),
            provider.optional("app_id", Values::identifier).orElse(null),
            provider.required("private_key_file", provider::resolve),
            provider.optionalPath("certificate_file").orElse(null),
            provider.optional("serial_no", WechatAccount::serial).orElse(null),
            provider.required("api_v3_key", WechatAccount::apiKey),
            provider.map("public_keys", provider::resolve));
    if (account.merchant.mchId().equals(account.merchant.subMchId())) {
      throw provider.error(
          "sub_mch_id", "is the same as mch_id, which must be the partner's number");
    }
    if ((account.certificateFile == null) == (account.serialNo == null)) {
      throw provider.error("give either certificate_file or serial_no");
    }
    if (!account.publicKeys.keySet().stream()
        .allMatch(id -> id.matches(PUBLIC_KEY_PREFIX + "\\w+"))) {
      throw provider.error("public_keys", "name each file by its key's id, PUB_KEY_ID_...");
    }
    return account;
  }

  @Override
  public boolean canTrade(@Nullable URI notifyUrl) {
    return notifyUrl != null && appId != null;
  }

  @Override
  public List<Path> keyFiles() {
    List<Path> files = new ArrayList<>(publicKeys.values());
    files.add(privateKeyFile);
    if (certificateFile != null) {
      files.add(certificateFile);
    }
    return files;
  }

  @Override
  public Provider connect(ProviderConfig config, Clock clock) {
    return new WechatPay(this, config, clock);
  }

  private static String serial(String text) {
    if (!text.matches("\\p{XDigit}{1,64}")) {
      throw Values.expected("the certificate's serial number in hexadecimal", text);
    }
    return text.toUpperCase(Locale.ROOT);
  }

  private static Secret apiKey(String text) {
    if (!text.matches("\\p{Graph}{32}")) {
      throw new IllegalArgumentException(
          "must be 32 ASCII characters without spaces; this one has " + text.length());
    }
    return new Secret(text);
  }
}
