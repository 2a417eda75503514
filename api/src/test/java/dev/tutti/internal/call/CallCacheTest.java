package dev.tutti.internal.call;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CallCacheTest {
  /** All keys collide in the array, and a value weighs its length. */
  private final CallCache<Integer, String> cache = new CallCache<>(1, 4, String::length);

  @Test
  void collidingKeysKeepTheirOwnValues() {
    cache.put(1, "a");
    cache.put(2, "b");
    assertThat(cache.get(1)).isEqualTo("a");
    assertThat(cache.get(2)).isEqualTo("b");
    assertThat(cache.get(3)).isNull();
  }

  @Test
  void leastRecentlyUsedValueIsEvicted() {
    cache.put(1, "aa");
    cache.put(2, "bb");
    assertThat(cache.get(1)).isEqualTo("aa");
    cache.put(3, "c");
    assertThat(cache.get(2)).isNull();
    assertThat(cache.get(1)).isEqualTo("aa");
  }

  @Test
  void replacedValueNoLongerCountsTowardsTheLimit() {
    cache.put(1, "aa");
    cache.put(2, "bb");
    cache.put(2, "cc");
    assertThat(cache.get(1)).isEqualTo("aa");
    assertThat(cache.get(2)).isEqualTo("cc");
  }

  @Test
  void valueHeavierThanTheLimitIsCachedAlone() {
    cache.put(1, "a");
    cache.put(2, "bbbbb");
    assertThat(cache.get(1)).isNull();
    assertThat(cache.get(2)).isEqualTo("bbbbb");
  }

  @Test
  void evictedValueIsAlsoRemovedFromTheArray() {
    var sparseCache = new CallCache<Integer, String>(1024, 1, String::length);
    sparseCache.put(1, "a");
    sparseCache.put(2, "b");
    assertThat(sparseCache.get(1)).isNull();
  }
}
