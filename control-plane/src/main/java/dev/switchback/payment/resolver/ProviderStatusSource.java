package dev.switchback.payment.resolver;

import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import dev.switchback.payment.Source;
import dev.switchback.provider.Order;
import dev.switchback.provider.Provider;
import dev.switchback.provider.ProviderException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/** Asks the provider of the payment's channel, which knows payments by their order number. */
record ProviderStatusSource(Provider provider, Duration timeout) implements StatusSource {
  private interface Call {
    Order to(Provider provider, String order, Instant sentBy, Duration timeout)
        throws ProviderException;
  }

  @Override
  public Naming naming(Source call) {
    return Naming.ORDER_AT_PROVIDER;
  }

  @Override
  public boolean namesChannel(Source call) {
    return true;
  }

  @Override
  public boolean canQuery(Payment payment) {
    return payment.order() != null;
  }

  @Override
  public boolean canClose(Payment payment) {
    return canQuery(payment);
  }

  @Override
  public StatusAnswer query(Payment payment) {
    return ask(Provider::query, payment);
  }

  @Override
  public StatusAnswer close(Payment payment) {
    return ask(Provider::close, payment);
  }

  private StatusAnswer ask(Call call, Payment payment) {
    try {
      return answer(
          call.to(
              provider,
              Objects.requireNonNull(payment.order()),
              Instant.ofEpochMilli(payment.deadlineMs()),
              timeout));
    } catch (ProviderException e) {
      return new StatusAnswer.NoProof("the provider: " + e.getMessage());
    }
  }

  private static StatusAnswer answer(Order order) {
    return switch (order.state()) {
      case PENDING -> says(PaymentState.PENDING, order);
      case SUCCEEDED -> says(PaymentState.SUCCEEDED, order);
      case FAILED -> says(PaymentState.FAILED, order);
      case CANCELLED -> says(PaymentState.CANCELLED, order);
      case NOT_FOUND -> new StatusAnswer.Missing(false);
      case EXPIRED -> new StatusAnswer.Missing(true);
      case UNSCANNED ->
          new StatusAnswer.NoProof("not found, but its QR code or payment page may still be paid");
    };
  }

  private static StatusAnswer says(PaymentState state, Order order) {
    return new StatusAnswer.Says(state, order.amount(), order.currency(), order.providerId());
  }
}
