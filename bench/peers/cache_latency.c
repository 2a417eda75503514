/* Prints the microseconds that two processes need to exchange one cache line each way (the median
 * batch): the lower bound for a two-rank collective on this host at this moment. */
#define _GNU_SOURCE
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { ITERATION_COUNT = 3000, BATCH_COUNT = 9, STRIDE = 16 };

static double get_time_us(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* Two spinning processes that start on one core would wait milliseconds for each other. */
static void bind_to_core(int core_index) {
    cpu_set_t allowed, selected;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&selected);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && !core_index--) CPU_SET(cpu, &selected);
    sched_setaffinity(0, sizeof selected, &selected);
}

int main(void) {
    atomic_long *flags = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int rank = fork() == 0;
    long sequence = 0;
    double samples[BATCH_COUNT];
    bind_to_core(rank);
    alarm(20);
    for (int b = 0; b < BATCH_COUNT; b++) {
        double start = get_time_us();
        for (int i = 0; i < ITERATION_COUNT; i++) {
            atomic_store_explicit(&flags[rank * STRIDE], ++sequence, memory_order_release);
            while (atomic_load_explicit(&flags[!rank * STRIDE], memory_order_acquire) < sequence) {}
        }
        samples[b] = (get_time_us() - start) / ITERATION_COUNT;
    }
    qsort(samples, BATCH_COUNT, sizeof *samples, compare_doubles);
    if (!rank) printf("%.3f\n", samples[BATCH_COUNT / 2]);
    return 0;
}
