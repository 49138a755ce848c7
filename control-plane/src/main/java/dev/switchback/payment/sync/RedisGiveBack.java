package dev.switchback.payment.sync;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import dev.switchback.redis.Script;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives back the claim log of a gateway that is about to start, as keeper.lua would. The daemon can
 * then check Redis before the gateway's port opens.
 */
public record RedisGiveBack(Redis redis, String gateway, Path stateDir) {
  private static final Script GIVE_BACK = Script.load("payment/give_back");
  private static final int BATCH = 1000;

  public void run() throws IOException {
    String check = call(Map.of(), List.of());
    List<String> records = new ArrayList<>();
    for (String name : List.of("claims.closed", "claims.open")) {
      if (Files.exists(stateDir.resolve(name))) {
        give(stateDir.resolve(name), records);
      }
    }
    call(Map.of("given", check), records);
  }

  private void give(Path file, List<String> records) throws IOException {
    try (BufferedReader lines = new BufferedReader(new FileReader(file.toFile(), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        records.add(line);
        if (records.size() == BATCH) {
          call(Map.of(), records);
          records.clear();
        }
      }
    }
  }

  /** Returns the name of the check that Redis is under. */
  private String call(Map<String, String> fields, List<String> records) {
    Map<String, String> call = new HashMap<>(fields);
    call.putAll(Map.of("gateway", gateway, "nonce", Digests.randomHex(8)));
    List<String> arguments = new ArrayList<>(List.of(Json.write(call)));
    arguments.addAll(records);
    return Json.tree((String) redis.run(GIVE_BACK, arguments)).required("check").asText();
  }
}
