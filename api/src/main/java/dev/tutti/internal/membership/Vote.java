package dev.tutti.internal.membership;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A member's input to a round. Only {@code text} is sent; the rest applies if this member proposes.
 *
 * @param joiners the new members to add
 * @param summarizer shortens the texts, in slot order, so that not each is sent to each member
 */
public record Vote(String text, List<Member> joiners, UnaryOperator<List<String>> summarizer) {}
