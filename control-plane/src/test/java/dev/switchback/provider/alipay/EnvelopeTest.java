package dev.switchback.provider.alipay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.provider.ProviderException;
import java.nio.charset.Charset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "GBK"})
  void theSignedBytesAreThoseThatCameInEitherCharset(Charset charset) throws ProviderException {
    String member = "{\"sub_msg\":\"交易不存在\", \"sub_code\":\"ACQ.TRADE_NOT_EXIST\"}";
    String body = "{\"alipay_trade_query_response\":" + member + ",\"sign\":\"c2ln\"}";

    Envelope envelope = Envelope.open(body.getBytes(charset), "alipay.trade.query");

    assertThat(envelope.signedBytes()).isEqualTo(member.getBytes(charset));
    assertThat(envelope.content().path("sub_code").asText()).isEqualTo("ACQ.TRADE_NOT_EXIST");
    assertThat(envelope.sign()).isEqualTo("c2ln");
  }
}
