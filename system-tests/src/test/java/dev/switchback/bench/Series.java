package dev.switchback.bench;

import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one thing. */
public final class Series {
  private final List<Double> values = new ArrayList<>();

  public synchronized void add(double value) {
    values.add(value);
  }

  public double median() {
    return quantile(0.5);
  }

  public double min() {
    return quantile(0);
  }

  public double max() {
    return quantile(1);
  }

  /** The smallest value that at least this share of the values do not exceed. */
  public synchronized double quantile(double share) {
    values.sort(null);
    return values.get(Math.max(0, (int) Math.ceil(share * values.size()) - 1));
  }
}
