package dev.switchback.drill;

import java.time.Duration;

/**
 * What a drill is asked to do.
 *
 * @param rate new orders a second
 * @param observe runs the guard in observe mode, in which the audit must find double charges
 */
public record Plan(long seed, Duration length, int rate, boolean observe) {}
