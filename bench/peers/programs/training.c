/* Data-parallel training, as TrainingProgram. Parameters: WIDTH */
#include "program.h"

enum { LAYER_COUNT = 4, BATCH_SIZE = 16 };
static const float LEARNING_RATE = 0.02f;

static int width, length;
static float *initial_weights[LAYER_COUNT], *weights[LAYER_COUNT], *gradients[LAYER_COUNT];
static float *activations[LAYER_COUNT + 1], *errors[LAYER_COUNT + 1], *targets;

static float *generate_values(uint64_t skip_count, int count, double max_magnitude) {
    uint64_t random = create_random(skip_count);
    float *values = allocate_zeroed(count, sizeof(float));
    for (int i = 0; i < count; i++) values[i] = (2 * generate_double(&random) - 1) * max_magnitude;
    return values;
}

static int set_up_program(int iteration_count, int parameter_count, const int *parameters) {
    width = parameters[0];
    length = get_block_count(BATCH_SIZE, rank) * width;
    int offset = get_block_offset(BATCH_SIZE, rank) * width, batch_length = BATCH_SIZE * width;
    activations[0] = generate_values(offset, length, 1);
    targets = generate_values(batch_length + offset, length, 0.5);
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        initial_weights[layer] = generate_values(2 * batch_length + layer * width * width, width * width, sqrt(3.0 / width));
        weights[layer] = allocate_zeroed(width * width, sizeof(float));
        gradients[layer] = allocate_zeroed(width * width, sizeof(float));
        activations[layer + 1] = allocate_zeroed(length, sizeof(float));
        errors[layer + 1] = allocate_zeroed(length, sizeof(float));
    }
    return iteration_count;
}

static void add_scaled(float *restrict sum, float scale, const float *restrict term, int count) {
    for (int i = 0; i < count; i++) sum[i] += scale * term[i];
}

static float compute_dot(const float *left, const float *right) {
    float sum = 0;
    for (int i = 0; i < width; i++) sum += left[i] * right[i];
    return sum;
}

static void propagate_forward(int layer) {
    float *inputs = activations[layer], *outputs = activations[layer + 1];
    memset(outputs, 0, sizeof(float) * length);
    for (int unit = 0; unit < width; unit++)
        for (int start = 0; start < length; start += width)
            add_scaled(outputs + start, inputs[start + unit], weights[layer] + unit * width, width);
    for (int i = 0; i < length; i++) outputs[i] /= 1 + fabsf(outputs[i]);
}

static double compute_loss(void) {
    double loss = 0;
    for (int i = 0; i < length; i++) {
        float difference = activations[LAYER_COUNT][i] - targets[i];
        errors[LAYER_COUNT][i] = difference / BATCH_SIZE;
        loss += (double) difference * difference / (2 * BATCH_SIZE);
    }
    return loss;
}

static void propagate_backward(int layer) {
    float *deltas = errors[layer + 1];
    for (int i = 0; i < length; i++) {
        float slope_root = 1 - fabsf(activations[layer + 1][i]);
        deltas[i] *= slope_root * slope_root;
    }
    memset(gradients[layer], 0, sizeof(float) * width * width);
    for (int unit = 0; unit < width; unit++)
        for (int start = 0; start < length; start += width) {
            add_scaled(gradients[layer] + unit * width, activations[layer][start + unit], deltas + start, width);
            if (layer > 0) errors[layer][start + unit] = compute_dot(weights[layer] + unit * width, deltas + start);
        }
}

static void run_program(int iteration_count, double *results) {
    for (int layer = 0; layer < LAYER_COUNT; layer++) memcpy(weights[layer], initial_weights[layer], sizeof(float) * width * width);
    for (int step = 0; step < iteration_count; step++) {
        for (int layer = 0; layer < LAYER_COUNT; layer++) propagate_forward(layer);
        results[step] = compute_loss();
        MPI_Request reductions[LAYER_COUNT];
        for (int layer = LAYER_COUNT - 1; layer >= 0; layer--) {
            propagate_backward(layer);
            TIME_CALL(MPI_Iallreduce(MPI_IN_PLACE, gradients[layer], width * width, MPI_FLOAT, MPI_SUM, WORLD, reductions + layer));
        }
        for (int layer = LAYER_COUNT - 1; layer >= 0; layer--) {
            TIME_CALL(MPI_Wait(reductions + layer, MPI_STATUS_IGNORE));
            add_scaled(weights[layer], -LEARNING_RATE, gradients[layer], width * width);
        }
    }
}
