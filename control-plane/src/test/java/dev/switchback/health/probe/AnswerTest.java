package dev.switchback.health.probe;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text/html;charset=GBK           | GBK
          text/html; charset=GBK;         | GBK
          text/html; Charset="gbk"        | GBK
          text/html;charset=gbk;version=1 | GBK
          text/xml;version=1;charset=GBK  | GBK
          application/json                | UTF-8
          text/html; charset=utf8mb4      | UTF-8
          text/html; charset=             | UTF-8
          ''                              | UTF-8
          """)
  void anAnswerIsReadInTheCharsetThatItDeclares(String contentType, Charset charset) {
    assertThat(Answer.charsetIn(contentType)).isEqualTo(charset);
  }
}
