/* NAS IS, as IsProgram. Parameters: KEY_COUNT KEY_BITS TEST_INDEX... */
#include "program.h"

enum { BUCKET_BITS = 10, BUCKET_COUNT = 1 << BUCKET_BITS };

static int key_count, local_key_count, key_limit, bucket_shift, test_count, first_index, first_value, end_value;
static const int *test_indices;
static int *keys, *send_keys, *received_keys, *positions;

static void generate_keys(int count) {
    uint64_t random = create_random(UINT64_C(4) * first_index);
    for (int i = 0; i < count; i++) {
        double sum = 0;
        for (int term = 0; term < 4; term++) sum += generate_double(&random);
        keys[i] = sum * key_limit / 4;
    }
}

static int set_up_program(int iteration_count, int parameter_count, const int *parameters) {
    key_count = parameters[0];
    key_limit = 1 << parameters[1];
    bucket_shift = parameters[1] - BUCKET_BITS;
    test_indices = parameters + 2;
    test_count = parameter_count - 2;
    first_index = get_block_offset(key_count, rank);
    local_key_count = get_block_count(key_count, rank);
    keys = allocate_zeroed(local_key_count, sizeof(int));
    send_keys = allocate_zeroed(local_key_count, sizeof(int));
    received_keys = allocate_zeroed(key_count, sizeof(int));
    positions = allocate_zeroed(key_limit + 1, sizeof(int));
    generate_keys(local_key_count);
    return iteration_count * test_count + 1;
}

static void compute_offsets(int length, const int *counts, int *offsets) {
    offsets[0] = 0;
    for (int i = 1; i < length; i++) offsets[i] = offsets[i - 1] + counts[i - 1];
}

/* The locals tell the compiler that a store to an array of ints changes neither value. */
static void group_keys_by_bucket(int *counts) {
    int offsets[BUCKET_COUNT], count = local_key_count, shift = bucket_shift;
    memset(counts, 0, sizeof offsets);
    for (int i = 0; i < count; i++) counts[keys[i] >> shift]++;
    compute_offsets(BUCKET_COUNT, counts, offsets);
    for (int i = 0; i < count; i++) send_keys[offsets[keys[i] >> shift]++] = keys[i];
}

static void count_keys(int received_count, int smaller_key_count) {
    memset(positions + first_value, 0, sizeof(int) * (end_value + 1 - first_value));
    for (int i = 0; i < received_count; i++) positions[received_keys[i] + 1]++;
    positions[first_value] = smaller_key_count;
    for (int value = first_value; value < end_value; value++) positions[value + 1] += positions[value];
}

static void compute_positions(int *test_keys) {
    int local_counts[BUCKET_COUNT + test_count], counts[BUCKET_COUNT + test_count];
    group_keys_by_bucket(local_counts);
    for (int i = 0; i < test_count; i++) {
        int index = test_indices[i] - first_index;
        local_counts[BUCKET_COUNT + i] = index >= 0 && index < local_key_count ? keys[index] : 0;
    }
    TIME_CALL(MPI_Allreduce(local_counts, counts, BUCKET_COUNT + test_count, MPI_INT, MPI_SUM, WORLD));
    memcpy(test_keys, counts + BUCKET_COUNT, sizeof(int) * test_count);

    int send_counts[rank_count], send_offsets[rank_count], receive_counts[rank_count], receive_offsets[rank_count];
    memset(send_counts, 0, sizeof send_counts);
    int smaller_key_count = 0;
    int64_t preceding_key_count = 0;
    first_value = end_value = 0;
    for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        int owner = preceding_key_count < key_count ? preceding_key_count * rank_count / key_count : rank_count - 1;
        send_counts[owner] += local_counts[bucket];
        preceding_key_count += counts[bucket];
        if (owner < rank) {
            first_value = (bucket + 1) << bucket_shift;
            smaller_key_count = preceding_key_count;
        }
        if (owner <= rank) end_value = (bucket + 1) << bucket_shift;
    }
    TIME_CALL(MPI_Alltoall(send_counts, 1, MPI_INT, receive_counts, 1, MPI_INT, WORLD));
    compute_offsets(rank_count, send_counts, send_offsets);
    compute_offsets(rank_count, receive_counts, receive_offsets);
    TIME_CALL(MPI_Alltoallv(send_keys, send_counts, send_offsets, MPI_INT, received_keys, receive_counts, receive_offsets, MPI_INT, WORLD));
    count_keys(receive_offsets[rank_count - 1] + receive_counts[rank_count - 1], smaller_key_count);
}

static void run_program(int iteration_count, double *results) {
    generate_keys(2 * iteration_count + 1);
    for (int iteration = 1; iteration <= iteration_count; iteration++) {
        if (rank == 0) {
            keys[iteration] = iteration;
            keys[iteration + iteration_count] = key_limit - iteration;
        }
        int test_keys[test_count];
        compute_positions(test_keys);
        for (int i = 0; i < test_count; i++)
            if (test_keys[i] >= first_value && test_keys[i] < end_value)
                results[(iteration - 1) * test_count + i] = positions[test_keys[i]];
    }
    results[iteration_count * test_count] = positions[end_value] - positions[first_value];
}
