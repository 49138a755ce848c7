package dev.switchback.tally;

import dev.switchback.sql.Batch;
import dev.switchback.sql.Database;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/** Adds counts to the table {@code tallies}, each once however often it is brought. */
record SqlCounts(Database database) {
  private static final String SAVE_QUARTER =
      """
      INSERT INTO tallies (channel, quarter_s, counted, currency, total, seconds)
      VALUES (?, ?, ?, ?, ?, ?)
      ON CONFLICT (channel, quarter_s, counted, currency)
      DO UPDATE SET total = excluded.total, seconds = excluded.seconds
      """;
  private static final String SAVE_SENDER =
      """
      INSERT INTO tally_senders (sender, last_serial) VALUES (?, ?)
      ON CONFLICT (sender) DO UPDATE SET last_serial = excluded.last_serial
      """;

  private record Key(String channel, long start, String counted, String currency) {
    static Key of(Count count) {
      return new Key(
          count.channel(), Quarter.startOf(count.second()), count.counted(), count.currency());
    }
  }

  /** Each sender's counts must first come in the order of their serials. */
  void add(List<Count> counts) {
    database.write(
        handle -> {
          // A former leader may still be adding the same counts.
          handle.execute("UPDATE tally_state SET batches = batches + 1");
          Map<String, Long> serials = new HashMap<>();
          Map<Key, Quarter> quarters = new HashMap<>();
          for (Count count : counts) {
            long last = serials.computeIfAbsent(count.sender(), name -> lastSerial(handle, name));
            if (count.serial() > last) {
              serials.put(count.sender(), count.serial());
              quarters.computeIfAbsent(Key.of(count), key -> load(handle, key)).add(count);
            }
          }
          save(handle, quarters, serials);
        });
  }

  private static long lastSerial(Handle handle, String sender) {
    return handle
        .select("SELECT last_serial FROM tally_senders WHERE sender = ?", sender)
        .mapTo(Long.class)
        .findOne()
        .orElse(0L);
  }

  private static Quarter load(Handle handle, Key key) {
    String seconds =
        handle
            .select(
                "SELECT seconds FROM tallies"
                    + " WHERE channel = ? AND quarter_s = ? AND counted = ? AND currency = ?",
                key.channel(),
                key.start(),
                key.counted(),
                key.currency())
            .mapTo(String.class)
            .findOne()
            .orElse("");
    return new Quarter(key.start(), seconds);
  }

  private static void save(Handle handle, Map<Key, Quarter> quarters, Map<String, Long> serials) {
    Batch.execute(
        handle,
        SAVE_QUARTER,
        quarters.entrySet(),
        (values, row) ->
            values
                .text(row.getKey().channel())
                .number(row.getKey().start())
                .text(row.getKey().counted())
                .text(row.getKey().currency())
                .number(row.getValue().times())
                .text(row.getValue().text()));
    Batch.execute(
        handle,
        SAVE_SENDER,
        serials.entrySet(),
        (values, row) -> values.text(row.getKey()).number(row.getValue()));
  }
}
