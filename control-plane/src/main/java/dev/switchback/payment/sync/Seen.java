package dev.switchback.payment.sync;

import dev.switchback.payment.Instance;
import dev.switchback.payment.LivePayments;
import dev.switchback.payment.Partition;
import dev.switchback.payment.Payment;
import java.util.List;
import java.util.stream.Stream;

/** A partition as one step of the leader found it, and what the journal then remembered of it. */
record Seen(Partition partition, Instance redis, CheckLog.Mark mark) {

  String name() {
    return partition.number() == Partition.WHOLE
        ? "Redis"
        : "Redis's partition " + partition.number();
  }

  /** It holds a prefix of the journal's history, and lacks at most what followed its last entry. */
  boolean isPrefix() {
    return mark.epoch() != null && mark.epoch().equals(redis.epoch()) && !mark.isOutdated();
  }

  /** Those of the records that belong in this partition. */
  List<Payment> own(Stream<Payment> records, LivePayments live) {
    return records
        .filter(record -> live.partitionOf(record.home()).number() == partition.number())
        .toList();
  }
}
