package dev.switchback.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class MovementTest {
  private static Account account(String id) {
    return new Account(id, "CNY", false, 1);
  }

  @Example
  void accountsAreTakenInOneOrderWhicheverWayTheMoneyGoes() {
    List<Leg> legs = List.of(new Leg("c", "a", 5), new Leg("b", "a", 2), new Leg("c", "b", 2));
    assertThat(Movement.of(Movement.Kind.TRANSFER, legs, MovementTest::account))
        .containsExactly(new Movement(account("a"), 7, 0), new Movement(account("c"), -7, 0));
  }

  @Example
  void whatIsHeldCannotBeSpent() {
    List<Shard> shards = List.of(new Shard("a", 0, 100, 70));
    assertThat(new Movement(account("a"), -30, 0).applyTo(shards))
        .containsExactly(new Shard("a", 0, 70, 70));
    assertThatThrownBy(() -> new Movement(account("a"), -31, 0).applyTo(shards))
        .hasMessage("funds are short: a has 30 available");
  }

  @Example
  void legsThatOnlyOverflowTogetherAreRefused() {
    List<Leg> legs = List.of(new Leg("a", "b", Long.MAX_VALUE), new Leg("a", "b", 1));
    assertThatThrownBy(() -> Movement.of(Movement.Kind.RESERVE, legs, MovementTest::account))
        .hasMessageContaining("would overflow");
  }

  @Property(seed = "1", tries = 300)
  void spreadingKeepsTheSumAndEachShardWithinItsLimit(
      @ForAll @IntRange(min = 1, max = Account.MAX_SHARDS) int count,
      @ForAll @LongRange(min = Long.MIN_VALUE + 64, max = Long.MAX_VALUE - 64) long balance) {
    Account account = new Account("a", "CNY", true, count);

    List<Shard> shards = new Movement(account, balance, 0).applyTo(List.of());

    assertThat(shards).hasSize(count);
    assertThat(shards.stream().mapToLong(Shard::balance).sum()).isEqualTo(balance);
    assertThat(shards).allMatch(shard -> Math.abs(shard.balance()) <= account.shardLimit());
  }
}
