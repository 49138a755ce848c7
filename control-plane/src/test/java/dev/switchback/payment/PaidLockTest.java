package dev.switchback.payment;

import static dev.switchback.payment.PaymentSettings.payments;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaidLockTest {
  @Test
  void theGatewayIsToldOfAnEndOnlyIfOneIsConfigured() {
    assertThat(payments("").forGateway()).doesNotContainKey("paid_lock_ms");
    assertThat(payments("paid_lock: forever").forGateway()).doesNotContainKey("paid_lock_ms");
    assertThat(payments("paid_lock: 100h").forGateway())
        .containsEntry("paid_lock_ms", 360_000_000L);
  }
}
