package dev.tutti.verify.model;

import dev.tutti.verify.model.Specification.SlotValue;

/**
 * The final contents of a contiguous output range whose bytes all have the same provenance.
 *
 * @param expected the range, and the value that the specification requires in it
 * @param value {@link SymbolicValue#UNINITIALIZED} if nothing wrote the range
 */
public record OutputRange(
    SlotValue expected, SymbolicValue value, Provenance provenance, boolean isCorrect) {}
