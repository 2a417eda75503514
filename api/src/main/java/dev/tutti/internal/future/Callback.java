package dev.tutti.internal.future;

import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A program's function of any arity, in one form.
 *
 * @param type the class of the program's function, by which its {@link CallbackSite} is cached
 */
@SuppressWarnings({"unchecked", "NullAway"}) // The method signatures have checked the types.
record Callback(Class<?> type, CallbackFunction body) {
  interface CallbackFunction {
    @Nullable Object invoke(@Nullable Object first, @Nullable Object second);
  }

  static <A> Callback adaptFunction(Function<A, ?> function) {
    return new Callback(function.getClass(), (first, _) -> function.apply((A) first));
  }

  static <A, B> Callback adaptBiFunction(BiFunction<A, B, ?> function) {
    return new Callback(
        function.getClass(), (first, second) -> function.apply((A) first, (B) second));
  }

  static <A> Callback adaptConsumer(Consumer<A> action) {
    return new Callback(
        action.getClass(),
        (first, _) -> {
          action.accept((A) first);
          return null;
        });
  }

  static <A, B> Callback adaptBiConsumer(BiConsumer<A, B> action) {
    return new Callback(
        action.getClass(),
        (first, second) -> {
          action.accept((A) first, (B) second);
          return null;
        });
  }

  static Callback adaptRunnable(Runnable action) {
    return new Callback(
        action.getClass(),
        (_, _) -> {
          action.run();
          return null;
        });
  }
}
