/* The measurement method of docs/performance.md. The Java class BenchmarkHarness implements the same steps. */
#include <mpi.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
enum { BATCH_COUNT = 9 };

static int rank, size;

typedef void workload(long iteration);

static double get_time_us(void) { return MPI_Wtime() * 1e6; }

static double allreduce_max(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return value;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double compute_quantile(double *samples, int n, double fraction) {
    qsort(samples, n, sizeof *samples, compare_doubles);
    return samples[(int) (n * fraction)];
}

/* Returns the mean time of an iteration on the slowest rank. */
static double measure_batch(workload *call, long call_count) {
    MPI_Barrier(WORLD);
    double start_us = get_time_us();
    for (long iteration = 0; iteration < call_count; iteration++) call(iteration);
    return allreduce_max((get_time_us() - start_us) / call_count);
}

/* Returns the number of calls for one batch. */
static long warm_up(workload *call, double seconds) {
    long call_count = size;
    for (double elapsed_seconds = 0; elapsed_seconds < seconds / 2;) {
        double batch_seconds = measure_batch(call, call_count) * call_count / 1e6;
        elapsed_seconds += batch_seconds;
        if (batch_seconds < seconds / BATCH_COUNT / 2) call_count *= 2;
    }
    return call_count;
}

static double measure_steady_state(workload *call, double seconds) {
    long call_count = warm_up(call, seconds);
    double samples[BATCH_COUNT];
    for (int b = 0; b < BATCH_COUNT; b++) samples[b] = measure_batch(call, call_count);
    return compute_quantile(samples, BATCH_COUNT, 0.5);
}
