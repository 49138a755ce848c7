package dev.switchback.payment;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SearchTermTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "42",
        " 42 ",
        "42\t",
        "\u300042\u00a0",
        "`42",
        " `42\r\n",
        "'42",
        "\uFEFF42\u200b",
        "` 42"
      })
  void whatWasPastedAroundANameIsDropped(String pasted) {
    assertThat(SearchTerm.spellings(pasted)).last().isEqualTo("42");
  }

  @Test
  void theTextAsItStandsComesFirstUnlessNoNameCanBeLikeIt() {
    assertThat(SearchTerm.spellings(" `a b")).containsExactly(" `a b", "`a b", "a b");
    assertThat(SearchTerm.spellings("a\t")).containsExactly("a");
    assertThat(SearchTerm.spellings("`")).containsExactly("`");
  }

  @Test
  void blanksAloneAreNoSearch() {
    assertThat(SearchTerm.spellings(" \t\u3000")).isEmpty();
  }
}
