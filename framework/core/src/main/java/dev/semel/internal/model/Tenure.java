package dev.semel.internal.model;

/**
 * One unbroken period in which a worker owns a task. Work is valid only in the tenure in which it
 * was done: a task that leaves and comes back, or is rewound, gets a new one.
 *
 * @param serial unique within the worker
 */
public record Tenure(TaskId task, long serial) {}
