package dev.switchback.drill;

import dev.switchback.drill.Service.Payer;
import dev.switchback.drill.Service.Way;
import java.util.List;
import java.util.SplittableRandom;

/** The kinds of customer, and what each means to try. */
enum Habit {
  PAYS(820),
  USES_COUPON(10),
  /** Sends two requests at once, and reads the second's answer. */
  CLICKS_TWICE(30),
  GIVES_UP(20),
  TRIES_ANOTHER_CARD(50),
  /** So its retry goes to the channel that declined it. */
  TRIES_THE_WALLET_AGAIN(30),
  SCANS_LATER(20),
  CHANGES_WALLET(15),
  WALKS_AWAY(5);

  record Try(Way way, Payer payer) {
    static final Try CARD = new Try(Way.CARD, Payer.PAYS);
    static final Try DECLINED_CARD = new Try(Way.CARD, Payer.DECLINED);

    /** Who gets no result from this reaches for a card, while it may yet be charged. */
    boolean isLastAtAWallet() {
      return way != Way.CARD && payer == Payer.PAYS;
    }
  }

  private final int perThousand;

  Habit(int perThousand) {
    this.perThousand = perThousand;
  }

  static Habit of(int roll) {
    int left = roll;
    for (Habit habit : values()) {
      left -= habit.perThousand;
      if (left < 0) {
        return habit;
      }
    }
    throw new IllegalArgumentException("the habits add up to less than " + roll);
  }

  /** The release believed old news, so nobody makes a second attempt on purpose while it runs. */
  boolean triesTwice() {
    return this == TRIES_ANOTHER_CARD || this == TRIES_THE_WALLET_AGAIN || this == CHANGES_WALLET;
  }

  List<Try> tries(SplittableRandom random) {
    Way wallet = random.nextBoolean() ? Way.WECHAT : Way.ALIPAY;
    Try code = new Try(wallet, Payer.WAITS);
    Try otherCode = new Try(wallet == Way.WECHAT ? Way.ALIPAY : Way.WECHAT, Payer.WAITS);
    boolean heads = random.nextBoolean();
    return switch (this) {
      case PAYS, USES_COUPON, CLICKS_TWICE -> List.of(Try.CARD);
      case GIVES_UP -> List.of(Try.DECLINED_CARD);
      case TRIES_ANOTHER_CARD ->
          heads
              ? List.of(Try.DECLINED_CARD, Try.CARD)
              : List.of(Try.DECLINED_CARD, Try.DECLINED_CARD, Try.DECLINED_CARD, Try.CARD);
      case TRIES_THE_WALLET_AGAIN ->
          List.of(new Try(wallet, Payer.DECLINED), heads ? code : new Try(wallet, Payer.PAYS));
      case SCANS_LATER, WALKS_AWAY -> List.of(code);
      case CHANGES_WALLET -> List.of(code, heads ? otherCode : Try.CARD);
    };
  }
}
