/* How the process handles signals and limits on its resources. */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

/* Call it first, before any thread starts. */
void prepare_process(void);

/* The threads that are wanted, or fewer if the address space is capped. */
int jobs_that_fit(int wanted);

/* A literal that is added to the message of an interruption, or "". */
void advise_if_interrupted(const char *advice);

#endif
