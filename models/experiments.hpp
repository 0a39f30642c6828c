#pragma once

#include "models/assessment.hpp"

namespace warpbound {

// What the model expects of each experiment. The first experiment is the launch as written.
void predict_experiments(const Subject& subject, const Reduction& reduction, std::vector<Experiment>& experiments);

// Replaces the model's verdict by the one that the experiments show, and says where the two disagree.
void apply_experiments(const Subject& subject, Assessment& assessment);

}  // namespace warpbound
