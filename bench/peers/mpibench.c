/* Measures MPI collectives by the method of docs/performance.md, as the Java class BenchmarkRank does for Tutti.
 * Rank 0 reads lines, and prints the microseconds for each:
 *   SECONDS PATTERN COLLECTIVE MODE BYTES       such as: 0.1 steady allreduce futures 1024
 * BYTES is the vector for bcast, reduce, allreduce and scan, and one block for the others. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

enum { SINGLE_CALL_COUNT = 21, FIRST_CALL_COUNT = 100, PERCENTILE_CALL_COUNT = 20000, IN_FLIGHT_CALL_COUNT = 64 };
enum { IDLE_INTERVAL_US = 10000, SPIN_US = 300, MAX_TO_MEAN_RATIO = 3, DOUBLES_PER_CACHE_LINE = 8 };
typedef enum { STEADY, SKEWED, IN_FLIGHT, OVERLAP, IDLE, FIRST, P99 } call_pattern;
static const char *const PATTERNS[] = {"steady", "skewed", "in_flight", "overlap", "idle", "first", "p99", NULL};
typedef enum { BLOCKING, NONBLOCKING, PERSISTENT } call_mode;
static const char *const MODES[] = {"blocking", "futures", "plans", NULL};
typedef enum { BARRIER, BCAST, REDUCE, ALLREDUCE, SCAN, GATHER, SCATTER, ALLGATHER, ALLTOALL, ALLTOALLV, REDUCE_SCATTER } collective_kind;
static const char *const COLLECTIVES[] = {"barrier", "bcast", "reduce", "allreduce", "scan", "gather", "scatter",
                                  "allgather", "alltoall", "alltoallv", "reduce_scatter", NULL};

/* The case that is being measured. */
static collective_kind collective;
static call_mode mode;
static int count, *counts, *displs, *received_counts, *received_displs, next_root;
static double *input, *output;
static MPI_Request *plans;

static int find_index(const char *name, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (!strcmp(name, names[i])) return i;
    fprintf(stderr, "mpibench: unknown name '%s'\n", name);
    return MPI_Abort(WORLD, 2);
}

#define IN_MODE(blocking, nonblocking, ...)                                      \
    (mode == BLOCKING      ? blocking(__VA_ARGS__)                                  \
     : mode == NONBLOCKING ? nonblocking(__VA_ARGS__, request)                      \
                        : blocking##_init(__VA_ARGS__, MPI_INFO_NULL, request))

/* Runs (blocking), starts (nonblocking) or plans (persistent) one collective. */
static int issue_call(double *in, double *out, int root, MPI_Request *request) {
    MPI_Datatype type = MPI_DOUBLE;
    switch (collective) {
    case BARRIER: return IN_MODE(MPI_Barrier, MPI_Ibarrier, WORLD);
    case BCAST: return IN_MODE(MPI_Bcast, MPI_Ibcast, rank == root ? in : out, count, type, root, WORLD);
    case REDUCE: return IN_MODE(MPI_Reduce, MPI_Ireduce, in, out, count, type, MPI_SUM, root, WORLD);
    case ALLREDUCE: return IN_MODE(MPI_Allreduce, MPI_Iallreduce, in, out, count, type, MPI_SUM, WORLD);
    case SCAN: return IN_MODE(MPI_Scan, MPI_Iscan, in, out, count, type, MPI_SUM, WORLD);
    case GATHER: return IN_MODE(MPI_Gather, MPI_Igather, in, count, type, out, count, type, root, WORLD);
    case SCATTER: return IN_MODE(MPI_Scatter, MPI_Iscatter, in, count, type, out, count, type, root, WORLD);
    case ALLGATHER: return IN_MODE(MPI_Allgather, MPI_Iallgather, in, count, type, out, count, type, WORLD);
    case ALLTOALL: return IN_MODE(MPI_Alltoall, MPI_Ialltoall, in, count, type, out, count, type, WORLD);
    case ALLTOALLV: return IN_MODE(MPI_Alltoallv, MPI_Ialltoallv, in, counts, displs, type, out, counts, displs, type, WORLD);
    default: return IN_MODE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, count, type, MPI_SUM, WORLD);
    }
}

static int is_rooted(void) { return collective == BCAST || collective == REDUCE || collective == GATHER || collective == SCATTER; }

static int count_input_blocks(int root) {
    if ((collective == BCAST || collective == SCATTER) && rank != root) return 0;
    return collective == SCATTER || collective == ALLTOALL || collective == ALLTOALLV || collective == REDUCE_SCATTER ? size : 1;
}

static int count_output_blocks(int root) {
    if (collective == BCAST ? rank == root : (collective == REDUCE || collective == GATHER) && rank != root) return 0;
    return collective == GATHER || collective == ALLGATHER || collective == ALLTOALL || collective == ALLTOALLV ? size : 1;
}

/* Returns the value of an output block when every rank r has contributed iteration + r. */
static double get_expected_value(int root, int block, long iteration) {
    int term_count = collective == SCAN ? rank + 1 : size;
    if (collective == BCAST || collective == SCATTER) return iteration + root;
    if (collective == REDUCE || collective == ALLREDUCE || collective == SCAN || collective == REDUCE_SCATTER) return term_count * iteration + term_count * (term_count - 1) / 2;
    return iteration + block;
}

static void write_values(double *values, long n, double value) {
    for (long i = 0; i < n; i += DOUBLES_PER_CACHE_LINE) values[i] = value;
}

static void check_values(const double *values, long n, double value) {
    int mismatch = 0;
    for (long i = 0; i < n; i += DOUBLES_PER_CACHE_LINE) mismatch |= values[i] != value;
    if (mismatch) fprintf(stderr, "mpibench: incorrect %s result on rank %d\n", COLLECTIVES[collective], rank), MPI_Abort(WORLD, 1);
}

/* As in a real program, every cache line of the input is written first and every one of the output is read after. */
static void write_input(double *in, int root, long iteration) {
    for (long b = count_input_blocks(root); b--;) write_values(in + b * count, count, iteration + rank);
}

static void check_output(const double *out, int root, long iteration) {
    for (long b = count_output_blocks(root); b--;) check_values(out + b * count, count, get_expected_value(root, b, iteration));
}

static MPI_Request *start_call(int root, MPI_Request *request) {
    if (mode != PERSISTENT) return issue_call(input, output, root, request), request;
    return MPI_Start(&plans[root]), &plans[root];
}

/* The root rotates, so rooted calls cannot run ahead. */
static void run_steady(long iteration) {
    int root = next_root;
    write_input(input, root, iteration);
    MPI_Request request, *pending = start_call(root, &request);
    if (mode != BLOCKING) MPI_Wait(pending, MPI_STATUS_IGNORE);
    check_output(output, root, iteration);
    next_root = is_rooted() && root + 1 < size ? root + 1 : 0;
}

/* Returns the scaled square of a uniform variate, as the Java class SkewedAllToAllWorkload does. */
static int compute_skewed_count(uint64_t call, int from, int to) {
    uint64_t hash = ((call * size + from) * size + to) * 0x9E3779B97F4A7C15;
    uint64_t uniform = ((hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93) >> 48;
    return (uniform * uniform * MAX_TO_MEAN_RATIO * count) >> 32;
}

static void run_skewed(long iteration) {
    static uint64_t call_count;
    call_count++;
    for (int r = 0, sent = 0, received = 0; r < size; r++) {
        displs[r] = sent, sent += counts[r] = compute_skewed_count(call_count, rank, r);
        received_displs[r] = received, received += received_counts[r] = compute_skewed_count(call_count, r, rank);
        write_values(input + displs[r], counts[r], iteration + rank);
    }
    MPI_Request request;
    MPI_Ialltoallv(input, counts, displs, MPI_DOUBLE, output, received_counts, received_displs, MPI_DOUBLE, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int r = 0; r < size; r++) check_values(output + received_displs[r], received_counts[r], iteration + r);
}

static void run_in_flight(long iteration) {
    MPI_Request requests[IN_FLIGHT_CALL_COUNT];
    long stride = (long) count * size;
    for (int i = 0; i < IN_FLIGHT_CALL_COUNT; i++) {
        write_input(input + i * stride, 0, iteration + i);
        issue_call(input + i * stride, output + i * stride, 0, &requests[i]);
    }
    for (int i = 0; i < IN_FLIGHT_CALL_COUNT; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        check_output(output + i * stride, 0, iteration + i);
    }
}

static double measure_call(long iteration) {
    double start_us = get_time_us();
    run_steady(iteration);
    return get_time_us() - start_us;
}

static double measure_percentile_99(double seconds) {
    static double samples[PERCENTILE_CALL_COUNT];
    warm_up(run_steady, seconds);
    MPI_Barrier(WORLD);
    for (int iteration = 0; iteration < PERCENTILE_CALL_COUNT; iteration++) samples[iteration] = measure_call(iteration);
    return allreduce_max(compute_quantile(samples, PERCENTILE_CALL_COUNT, 0.99));
}

/* Ranks sleep for most of the idle interval and then spin, so that they call simultaneously. */
static double measure_after_idle(long iteration, double idle_us) {
    double call_time_us = get_time_us() + idle_us;
    usleep(idle_us - SPIN_US);
    while (get_time_us() < call_time_us) {}
    return measure_call(iteration);
}

static double measure_wait_after_sleep(long iteration, double sleep_us) {
    write_input(input, 0, iteration);
    MPI_Request request, *pending = start_call(0, &request);
    usleep(sleep_us);
    double wake_us = get_time_us();
    MPI_Wait(pending, MPI_STATUS_IGNORE);
    double wait_us = get_time_us() - wake_us;
    check_output(output, 0, iteration);
    return wait_us;
}

static double measure_single_calls(double trial(long iteration, double pause_us), double pause_us) {
    double samples[SINGLE_CALL_COUNT];
    for (int iteration = 0; iteration < SINGLE_CALL_COUNT; iteration++) MPI_Barrier(WORLD), samples[iteration] = allreduce_max(trial(iteration, pause_us));
    return compute_quantile(samples, SINGLE_CALL_COUNT, 0.5);
}

static double measure_pattern(call_pattern pattern, double seconds) {
    switch (pattern) {
    case SKEWED: return measure_steady_state(run_skewed, seconds);
    case IN_FLIGHT: return measure_steady_state(run_in_flight, seconds) / IN_FLIGHT_CALL_COUNT;
    case OVERLAP: return measure_single_calls(measure_wait_after_sleep, 10 * measure_steady_state(run_steady, seconds));
    case IDLE: return warm_up(run_steady, seconds), measure_single_calls(measure_after_idle, IDLE_INTERVAL_US);
    case FIRST: return measure_batch(run_steady, FIRST_CALL_COUNT);
    case P99: return measure_percentile_99(seconds);
    default: return measure_steady_state(run_steady, seconds);
    }
}

static double *allocate_zeroed(size_t doubles) {
    void *memory;
    if (posix_memalign(&memory, 4096, doubles * sizeof(double))) MPI_Abort(WORLD, 1);
    return memset(memory, 0, doubles * sizeof(double));
}

static double measure_case(call_pattern pattern, long bytes, double seconds) {
    count = collective == BARRIER ? 0 : bytes / sizeof(double);
    size_t capacity = (size_t) count * size * (pattern == IN_FLIGHT ? IN_FLIGHT_CALL_COUNT : pattern == SKEWED ? MAX_TO_MEAN_RATIO : 1) + 1;
    input = allocate_zeroed(capacity), output = allocate_zeroed(capacity), next_root = 0;
    for (int r = 0; r < size; r++) counts[r] = count, displs[r] = r * count;
    int plan_count = mode != PERSISTENT ? 0 : is_rooted() ? size : 1;
    for (int root = 0; root < plan_count; root++) issue_call(input, output, root, &plans[root]);
    double microseconds = measure_pattern(pattern, seconds);
    for (int root = 0; root < plan_count; root++) MPI_Request_free(&plans[root]);
    free(input), free(output);
    return microseconds;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &size);
    counts = calloc(4 * size, sizeof *counts), plans = calloc(size, sizeof *plans);
    displs = counts + size, received_counts = displs + size, received_displs = received_counts + size;
    for (;;) {
        char line[512] = "", names[3][32];
        double seconds;
        long bytes;
        if (!rank && !fgets(line, sizeof line, stdin)) line[0] = 0;
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, WORLD);
        if (sscanf(line, "%lf %31s %31s %31s %ld", &seconds, names[0], names[1], names[2], &bytes) != 5) break;
        collective = find_index(names[1], COLLECTIVES), mode = find_index(names[2], MODES);
        double microseconds = measure_case(find_index(names[0], PATTERNS), bytes, seconds);
        if (!rank) printf("%.4f\n", microseconds), fflush(stdout);
    }
    return MPI_Finalize();
}
