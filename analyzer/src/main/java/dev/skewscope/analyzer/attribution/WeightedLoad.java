package dev.skewscope.analyzer.attribution;

/**
 * A portion of a load, with the number of units that produce it.
 *
 * @param value the load, in the metric's unit
 * @param units the key count, or the accesses per second
 */
record WeightedLoad(double value, double units) {
  static final WeightedLoad ZERO = new WeightedLoad(0, 0);

  WeightedLoad plus(WeightedLoad other) {
    return new WeightedLoad(value + other.value, units + other.units);
  }

  /** Clamps at 0, because the operands come from sources that were read at different times. */
  WeightedLoad minus(WeightedLoad other) {
    return new WeightedLoad(Math.max(0, value - other.value), Math.max(0, units - other.units));
  }

  WeightedLoad times(double factor) {
    return new WeightedLoad(value * factor, units * factor);
  }

  WeightedLoad capAt(double limit) {
    return value <= limit || value == 0 ? this : times(Math.max(0, limit) / value);
  }

  /** Returns {@code value} plus {@code perUnit} of overhead for each unit. */
  double addUnitOverhead(double perUnit) {
    return value + perUnit * units;
  }
}
