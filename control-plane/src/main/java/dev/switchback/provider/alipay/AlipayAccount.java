package dev.switchback.provider.alipay;

import dev.switchback.config.ProviderConfig;
import dev.switchback.config.Secret;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import dev.switchback.provider.Provider;
import dev.switchback.provider.ProviderAccount;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

record AlipayAccount(
    String appId,
    @Nullable String sellerId,
    @Nullable Secret appAuthToken,
    Path privateKeyFile,
    List<Path> publicKeyFiles,
    @Nullable CertificateFiles certificates,
    @Nullable Duration unpaidLifetime)
    implements ProviderAccount {

  record CertificateFiles(Path app, List<Path> alipay, Path root) {}

  static AlipayAccount read(Section provider) {
    AlipayAccount account =
        new AlipayAccount(
            provider.required("app_id", Values::identifier),
            provider.optional("seller_id", Values::identifier).orElse(null),
            provider.optional("app_auth_token", AlipayAccount::token).orElse(null),
            provider.required("private_key_file", provider::resolve),
            provider.list("alipay_public_key_file", provider::resolve),
            certificateFiles(provider),
            provider.optional("unpaid_lifetime", Values::duration).orElse(null));
    if (account.publicKeyFiles.isEmpty() == (account.certificates == null)) {
      throw provider.error(
          "give either alipay_public_key_file, or app_certificate_file, alipay_certificate_file"
              + " and root_certificate_file");
    }
    return account;
  }

  @Override
  public boolean canTrade(@Nullable URI notifyUrl) {
    return true;
  }

  @Override
  public List<Path> keyFiles() {
    List<Path> files = new ArrayList<>(publicKeyFiles);
    files.add(privateKeyFile);
    if (certificates != null) {
      files.addAll(certificates.alipay);
      files.addAll(List.of(certificates.app, certificates.root));
    }
    return files;
  }

  @Override
  public List<String> warnings() {
    return unpaidLifetime != null
        ? List.of()
        : List.of(
            "unpaid_lifetime is not set, so an order that the customer never opens stays locked"
                + " until it is reported or resolved by hand; set it to the longest time for"
                + " which any of your orders can be paid (2h if all are QR codes)");
  }

  @Override
  public Provider connect(ProviderConfig config, Clock clock) {
    return new Alipay(this, config, clock);
  }

  private static @Nullable CertificateFiles certificateFiles(Section provider) {
    List<Path> alipay = provider.list("alipay_certificate_file", provider::resolve);
    boolean hasApp = provider.has("app_certificate_file");
    boolean hasRoot = provider.has("root_certificate_file");
    if (alipay.isEmpty() && !hasApp && !hasRoot) {
      return null;
    }
    if (alipay.isEmpty()) {
      throw provider.missing("alipay_certificate_file");
    }
    return new CertificateFiles(
        provider.required("app_certificate_file", provider::resolve),
        alipay,
        provider.required("root_certificate_file", provider::resolve));
  }

  private static Secret token(String text) {
    if (!text.matches("\\p{Graph}{1,256}")) {
      throw new IllegalArgumentException(
          "expected the token of the merchant's grant, without spaces");
    }
    return new Secret(text);
  }
}
