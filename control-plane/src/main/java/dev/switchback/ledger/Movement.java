package dev.switchback.ledger;

import dev.switchback.ledger.LedgerRefusal.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** What one operation does to one account: the rules of the books, with no storage. */
record Movement(Account account, long balance, long held) {
  enum Kind {
    TRANSFER(1, 0),
    RESERVE(0, 1),
    POST_RESERVED(1, -1),
    FREE_RESERVED(0, -1);

    private final int moves;
    private final int holds;

    Kind(int moves, int holds) {
      this.moves = moves;
      this.holds = holds;
    }
  }

  /** One movement per account, ordered by id: locking in that order cannot deadlock. */
  static List<Movement> of(Kind kind, List<Leg> legs, Function<String, Account> accounts) {
    Map<String, Movement> byAccount = new TreeMap<>();
    for (Leg leg : legs) {
      Account from = accounts.apply(leg.from());
      Account to = accounts.apply(leg.to());
      if (!from.currency().equals(to.currency())) {
        throw new LedgerRefusal(
            Reason.MIXED_CURRENCIES,
            "%s is in %s, and %s in %s"
                .formatted(from.id(), from.currency(), to.id(), to.currency()));
      }
      long moved = kind.moves * leg.amount();
      byAccount.merge(
          from.id(), new Movement(from, -moved, kind.holds * leg.amount()), Movement::plus);
      byAccount.merge(to.id(), new Movement(to, moved, 0), Movement::plus);
    }
    return byAccount.values().stream()
        .filter(movement -> movement.balance != 0 || movement.held != 0)
        .toList();
  }

  private Movement plus(Movement other) {
    return new Movement(account, add(balance, other.balance), add(held, other.held));
  }

  /** The balances that one shard may have for this to be applied to it alone. */
  record Room(long least, long most) {}

  /** Empty when the whole account must be seen: for a hold, or to refuse an overdraft. */
  Optional<Room> roomOnOneShard() {
    long limit = account.shardLimit();
    if (held != 0 || Math.abs(balance) > limit || (balance < 0 && !account.allowNegative())) {
      return Optional.empty();
    }
    return Optional.of(new Room(-limit - Math.min(balance, 0), limit - Math.max(balance, 0)));
  }

  /** All of the account's shards after this movement, with the balance spread evenly. */
  List<Shard> applyTo(List<Shard> shards) {
    long oldBalance = shards.stream().mapToLong(Shard::balance).sum();
    long oldHeld = shards.stream().mapToLong(Shard::held).sum();
    long newBalance = add(oldBalance, balance);
    long newHeld = add(oldHeld, held);
    if (!account.allowNegative() && newBalance < newHeld) {
      throw new LedgerRefusal(
          Reason.FUNDS_SHORT,
          "funds are short: %s has %d available".formatted(account.id(), oldBalance - oldHeld));
    }
    int count = account.shards();
    if (Math.abs(newBalance) > account.shardLimit() * count) {
      throw overflow();
    }
    List<Shard> spread = new ArrayList<>();
    for (int shard = 0; shard < count; shard++) {
      int remainder = shard < Math.floorMod(newBalance, count) ? 1 : 0;
      long share = Math.floorDiv(newBalance, count) + remainder;
      spread.add(new Shard(account.id(), shard, share, shard == 0 ? newHeld : 0));
    }
    return spread;
  }

  /** Long.MIN_VALUE counts as too large too: it has no opposite. */
  private long add(long first, long second) {
    try {
      long sum = Math.addExact(first, second);
      return Math.negateExact(-sum);
    } catch (ArithmeticException e) {
      throw overflow();
    }
  }

  private LedgerRefusal overflow() {
    return new LedgerRefusal(Reason.OVERFLOW, "the balance of " + account.id() + " would overflow");
  }
}
