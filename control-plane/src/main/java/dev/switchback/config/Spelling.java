package dev.switchback.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Finds the key that a misspelt one was meant to be. */
final class Spelling {
  private Spelling() {}

  static Optional<String> nearMiss(String word, Collection<String> candidates) {
    return candidates.stream().filter(other -> oneSlipApart(bare(word), bare(other))).findFirst();
  }

  private static String bare(String key) {
    return key.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }

  /** One letter added, dropped or changed, or two neighbours swapped. */
  private static boolean oneSlipApart(String a, String b) {
    int shorter = Math.min(a.length(), b.length());
    int head = 0;
    while (head < shorter && a.charAt(head) == b.charAt(head)) {
      head++;
    }
    int tail = 0;
    while (head + tail < shorter
        && a.charAt(a.length() - 1 - tail) == b.charAt(b.length() - 1 - tail)) {
      tail++;
    }
    String restOfA = a.substring(head, a.length() - tail);
    String restOfB = b.substring(head, b.length() - tail);
    return (restOfA.length() <= 1 && restOfB.length() <= 1)
        || (restOfA.length() == 2 && restOfB.contentEquals(new StringBuilder(restOfA).reverse()));
  }
}
