package dev.switchback.payment;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.json.Json;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to pay or to refund, at one revision. {@code json} is the record as Redis wrote it,
 * with the fields that only the scripts read; it is what a restore gives back.
 *
 * @param identity empty when payments are not scoped
 * @param key absent if it was guarded by its order alone, or never sent
 * @param channelReference the name by which its channel knows it, if the service has told
 * @param route a digest of what its route matches; absent if it was never sent, or in format 1
 * @param divertedFrom the channel whose turn it was, if that was out, paused, suspended or ramping
 * @param choice what went into choosing its channel
 * @param amount in minor units
 * @param paidAmount what a verified success said, where that is not {@code amount}
 * @param expiresMs until when it can be paid, if the service has told
 * @param attachedTo of a success that was never sent: the attempt whose success it turned out to be
 * @param refund absent from a payment
 */
public record Payment(
    String attempt,
    int rev,
    String identity,
    @Nullable String key,
    @Nullable String order,
    @Nullable String channelReference,
    @Nullable String route,
    String channel,
    @Nullable String divertedFrom,
    Choice choice,
    PaymentState state,
    @Nullable Long amount,
    @Nullable Long paidAmount,
    @Nullable String currency,
    long createdMs,
    long updatedMs,
    long deadlineMs,
    @Nullable Long expiresMs,
    @Nullable String conflict,
    boolean conflictOpen,
    boolean lockEnded,
    @Nullable String attachedTo,
    @Nullable Refund refund,
    String json)
    implements Attempt {

  /** The channel of a refund for an order that was never seen. */
  public static final String NO_CHANNEL = "";

  /**
   * What only a refund has. Its {@code order} is the one that was paid.
   *
   * @param number the merchant's number for it
   * @param payment the attempt whose money it returns; absent if the order was never seen
   * @param paidAs that attempt's channel reference
   */
  public record Refund(
      @Nullable String number, @Nullable String payment, @Nullable String paidAs) {}

  /**
   * How its channel came to be chosen.
   *
   * @param followsDecline some channel had declined its order before
   * @param segment the values of the fields that its route is segmented by
   * @param shareRatio its channel's share by weight alone, in thousandths of the share that
   *     approval gave it; absent while approval has shifted nothing
   */
  public record Choice(
      boolean followsDecline, @Nullable String segment, @Nullable Long shareRatio) {}

  public static Payment parse(String json) {
    JsonNode record = Json.tree(json);
    long createdMs = record.required("created_ms").asLong();
    return new Payment(
        record.required("attempt").asText(),
        record.required("rev").asInt(),
        record.path("identity").asText(""),
        record.path("key").textValue(),
        record.path("order").textValue(),
        record.path("channel_reference").textValue(),
        record.path("route").textValue(),
        record.required("channel").asText(),
        record.path("diverted_from").textValue(),
        new Choice(
            record.has("declined_on"),
            record.path("segment").textValue(),
            record.hasNonNull("share_ratio") ? record.path("share_ratio").asLong() : null),
        PaymentState.valueOf(record.required("state").asText()),
        minorUnits(record, "amount"),
        minorUnits(record, "paid_amount"),
        record.path("currency").textValue(),
        createdMs,
        record.required("updated_ms").asLong(),
        record.path("deadline_ms").asLong(createdMs),
        record.hasNonNull("expires_ms") ? record.path("expires_ms").asLong() : null,
        record.path("conflict").textValue(),
        record.hasNonNull("conflict") && !record.hasNonNull("conflict_closed_ms"),
        record.path("lock_ended").asBoolean(),
        record.path("attached_to").textValue(),
        record.has("kind")
            ? new Refund(
                record.path("refund").textValue(),
                record.path("payment").textValue(),
                record.path("paid_as").textValue())
            : null,
        json);
  }

  private static @Nullable Long minorUnits(JsonNode record, String field) {
    return record.hasNonNull(field) ? Long.valueOf(record.path(field).asText()) : null;
  }

  /** As if that route had sent it. */
  public Payment onRoute(String id) {
    return parse(((ObjectNode) Json.tree(json)).put("route", id).toString());
  }

  /** What it moved, or would move. */
  public @Nullable Long movedAmount() {
    return paidAmount != null ? paidAmount : amount;
  }

  public AttemptKind kind() {
    return refund == null ? AttemptKind.PAYMENT : AttemptKind.REFUND;
  }

  public boolean isRefund() {
    return refund != null;
  }

  public boolean hasChannel() {
    return !channel.equals(NO_CHANNEL);
  }

  /** Of a refund: what its provider knows the paid order by. */
  public @Nullable String paidNumber() {
    return refund != null && refund.paidAs() != null ? refund.paidAs() : order;
  }

  /** False of a refund that came with no key, and so has its number for one. */
  public boolean hasOwnKey() {
    return key != null && (refund == null || !key.equals(refund.number()));
  }

  /** What decides its partition in a cluster. */
  public String home() {
    return Objects.requireNonNull(order != null ? order : key);
  }

  /** What no other attempt may hold meanwhile: a payment's order, or a refund's number. */
  public @Nullable String lock() {
    return refund == null ? order : refund.number();
  }

  @Override
  public @Nullable String number() {
    return channelReference != null ? channelReference : lock();
  }

  /** A success of which only the provider's number is known. An attempt may turn out to have it. */
  public boolean isUnclaimed() {
    return unseen() && key == null && channelReference != null && channelReference.equals(order);
  }

  /**
   * Whether the attempt can have come to this after it was paid. Only a conflict takes a success
   * back, unless it was never sent. As in {@code transitions.supersedes}; supersedes.json tests
   * both.
   */
  public boolean mayFollowSuccess() {
    return state.isPaid() || conflict != null || unseen();
  }

  /** Names this attempt and the others that try to move the same money. */
  public Target siblings() {
    String byKey = lock() == null ? key : null;
    return refund == null
        ? new Target(null, identity, byKey, order, null)
        : Target.refunds(identity, byKey, refund.number(), null);
  }

  /** What a person knows it by. */
  public String name() {
    if (refund != null) {
      return "refund " + key;
    }
    return key != null ? "key " + key : "order " + order;
  }
}
