package dev.switchback.provider.wechat;

import dev.switchback.provider.Deadline;
import dev.switchback.provider.Fault;
import dev.switchback.provider.ProviderException;
import dev.switchback.provider.Refund;
import dev.switchback.provider.RefundState;
import java.util.Objects;

/** Queries refunds. That of a combined order names one of its sub-orders. */
record WechatRefunds(WechatApi api, Merchant merchant, WechatOrders orders) {
  Refund query(String refund, String order, Deadline deadline) throws ProviderException {
    String path = "/v3/refund/domestic/refunds/" + WechatApi.segment(refund, "a refund number");
    WechatApi.Answer answer = api.call("GET", merchant.narrowed(path), "", deadline);
    if (answer.status() == 404 && answer.code().equals("RESOURCE_NOT_EXISTS")) {
      if (orders.combined(order, deadline).filter(Combined::paysOthers).isPresent()) {
        throw new ProviderException(
            Fault.REJECTED,
            "the refund may be of another merchant's sub-order, which this account cannot see");
      }
      return Refund.bare(refund, RefundState.NOT_FOUND);
    }
    // The answer names no merchant: the request chose it.
    Refund found =
        Transactions.readRefund(answer.accepted(), "status")
            .filter(read -> read.number().equals(refund))
            .orElseThrow(() -> ProviderException.noKnownState("refund"));
    String named = Objects.requireNonNull(found.order());
    if (!named.equals(order)
        && orders.combined(order, deadline).filter(whole -> whole.hasPart(named)).isEmpty()) {
      throw new ProviderException(Fault.REJECTED, "the refund's number belongs to another order");
    }
    return found.ofOrder(order);
  }
}
