package dev.switchback.provider.alipay;

import dev.switchback.config.ProviderConfig;
import dev.switchback.config.Section;
import java.net.URI;
import java.util.List;

/** {@code type: alipay}, with RSA2 in key or certificate mode. */
public final class AlipayType implements ProviderConfig.Type {
  @Override
  public String name() {
    return "alipay";
  }

  @Override
  public List<URI> defaultHosts() {
    return List.of(URI.create("https://openapi.alipay.com"));
  }

  @Override
  public ProviderConfig.Account read(Section provider) {
    return AlipayAccount.read(provider);
  }
}
