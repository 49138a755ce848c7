package dev.switchback.payment;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An attempt with everything that happened to it.
 *
 * @param rev rises with every change
 * @param reach absent from a settled attempt, and from a list
 * @param lastQuery what the resolver last learned, or why it learned nothing
 * @param returned absent from a refund
 */
public record PaymentHistory(
    @JsonIgnore Payment record,
    @JsonUnwrapped PaymentDocument payment,
    int rev,
    @JsonUnwrapped @Nullable Reach reach,
    int queries,
    @Nullable String lastQuery,
    @Nullable Instant nextQueryAt,
    List<Step> timeline,
    @JsonUnwrapped @Nullable Returned returned) {

  List<PaymentHistory> refunds() {
    return returned == null ? List.of() : returned.refunds();
  }

  /**
   * What has gone back of a payment, in minor units.
   *
   * @param refunding reserved by refunds that are open or in conflict
   * @param refundable what is left; absent if it was not paid, or its amount is not known
   * @param refunds newest first
   * @param refundsOmitted how many older ones are only counted; absent if none
   */
  public record Returned(
      BigInteger refunded,
      BigInteger refunding,
      @Nullable BigInteger refundable,
      List<PaymentHistory> refunds,
      @Nullable Long refundsOmitted) {}
}
