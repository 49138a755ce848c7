package dev.switchback.provider.wechat;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.provider.Fault;
import dev.switchback.provider.KeyFiles;
import dev.switchback.provider.ProviderException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys that WeChat Pay may sign with: configured public keys and downloaded certificates. */
final class PlatformKeys {
  private static final Duration LIST_LIFETIME = Duration.ofHours(12);

  private final WechatAccount account;
  private final Clock clock;
  private final Map<String, PublicKey> publicKeys = new LinkedHashMap<>();
  private volatile List<X509Certificate> certificates = List.of();
  private volatile Instant listedAt = Instant.EPOCH;

  PlatformKeys(WechatAccount account, Clock clock) {
    this.account = account;
    this.clock = clock;
    account.publicKeys().forEach((id, file) -> publicKeys.put(id, KeyFiles.publicKey(file)));
  }

  Optional<PublicKey> find(String serial) {
    if (publicKeys.containsKey(serial)) {
      return Optional.of(publicKeys.get(serial));
    }
    return certificates.stream()
        .filter(each -> each.getSerialNumber().toString(16).equalsIgnoreCase(unpadded(serial)))
        .filter(each -> each.getNotAfter().toInstant().isAfter(clock.instant()))
        .map(X509Certificate::getPublicKey)
        .findFirst();
  }

  /** The key that we ask to be answered with. */
  Optional<String> preferredSerial() {
    return publicKeys.keySet().stream()
        .reduce((earlier, later) -> later)
        .or(() -> newest().map(RequestSigner::serialOf));
  }

  Optional<Instant> expiry() {
    return newest().map(certificate -> certificate.getNotAfter().toInstant());
  }

  /** True once in each period, for an account that uses certificates. */
  boolean claimRenewal() {
    if (certificates.isEmpty() || clock.instant().isBefore(listedAt.plus(LIST_LIFETIME))) {
      return false;
    }
    listedAt = clock.instant();
    return true;
  }

  /**
   * Takes the answer to {@code GET /v3/certificates}. Its signature may be by a certificate that it
   * brings itself; what proves each one genuine is its encryption with the APIv3 key.
   */
  void replaceCertificates(JsonNode listing) throws ProviderException {
    List<X509Certificate> listed = new ArrayList<>();
    for (JsonNode entry : listing.path("data")) {
      byte[] pem =
          Sealed.open(entry.path("encrypt_certificate"), account.apiV3Key())
              .orElseThrow(
                  () ->
                      new ProviderException(
                          Fault.CREDENTIALS, "api_v3_key does not open the platform certificates"));
      KeyFiles.certificates(new String(pem, UTF_8)).stream().findFirst().ifPresent(listed::add);
    }
    if (listed.isEmpty()) {
      throw new ProviderException(Fault.DOWN, "the list of platform certificates is empty");
    }
    certificates = List.copyOf(listed);
    listedAt = clock.instant();
  }

  private Optional<X509Certificate> newest() {
    return certificates.stream().max(Comparator.comparing(X509Certificate::getNotAfter));
  }

  private static String unpadded(String serial) {
    return serial.replaceFirst("^0+(?=.)", "");
  }
}
