package dev.switchback.approval;

import dev.switchback.approval.learner.Lesson;
import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import dev.switchback.redis.Script;
import java.util.Map;

/** The lessons' entry in the routing table. */
record RedisLessons(Redis redis) {
  private static final Script TEACH = Script.load("routing/teach");

  /** By route id. Writes nothing when the term has ended. */
  void publish(long term, Map<String, Lesson> lessons) {
    redis.run(TEACH, Long.toString(term), Json.write(lessons));
  }
}
