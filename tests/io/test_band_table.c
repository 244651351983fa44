#include "io/table/band_file.h"
#include "support/test.h"

#include <string.h>

enum { THIRD_AT_250_HZ = 11 };

static tw_status parse(const char *text, tw_band_table *table)
{
    return tw_band_table_parse("lab/pane.csv", text, strlen(text), table, &test_error);
}

static void assert_is_the_pane(const tw_band_row *row)
{
    static const double pane_db[] = {23.4, 29.5, 35.5};
    tw_bands bands = tw_band_values_bands(&row->values);
    ck_assert(tw_bands_equal(bands, (tw_bands){TW_BANDS_OCTAVE, THIRD_AT_250_HZ - 1, 3}));
    for (int i = 0; i < 3; i++)
        assert_near(row->values.value[THIRD_AT_250_HZ + 3 * i], pane_db[i], 0);
}

static const char *const forms_of_the_pane[] = {
    "name,250,500,1000\npane,23.4,29.5,35.5\n",
    "250,500,1000\n23.4,29.5,35.5",
    "\xef\xbb\xbfNAME;250 Hz;500 Hz*;1 KHz;;\r\npane;23,4 dB;29,5;>= 35,5;;\r\n",
    "Report 7, of May\r\r# checked\r\t250\t0.5k\t1.000\r\tdB\tdB\tdB\rpane\t23.4\t29.5\t35.5\r",
    "name  250  500  1k\npane  23,4 29,5 35,5\n",
    "sep=;\nid;1000;500;250;125;Material\n7;35.5;29.5;23.4;n/a;pane\nMeasured in May\n",
    "Frequency (Hz),TL (dB)\n250,23.4\n500,29.5\n\"1,000\",35.5\n",
    "# x, Curve1\n\"250\", \"23,4\"\n\"500\", \"29,5\"\n\"1000\", \"35,5\"\n",
    "Lab, 2024\nf;pane;remark\nHz;dB\n251,2;23,4;fine\n\n501,2;29,5\n1 000;35,5\nRw;31\n",
    "pane,Hz\n23.4,250\n29.5,500\n35.5,1000\n",
    "name,Mass (kg/m2),250,500,1000,C50-3150\npane,15,23.4,29.5,35.5,-2\n",
    "name,\uff12\uff15\uff10,500,1000\npane,\uff12\uff13\uff0e\uff14,29.5,35.5\n",
    "no,band,pane\n1,250,23.4\n2,500,29.5\n3,1000,35.5\n",
    "name,band_hz,loss_db\npane,250,23.4\npane,500,29.5\npane,1000,35.5\n",
    "#,name,250,500,1000\n#checked\n#1,pane,23.4,29.5,35.5\n# 2,old,1,2,3\n",
    "250 23.4\n500 29.5\n1000 35.5\n"};

TEST_LOOP(every_form_gives_the_same_specimen, i, TW_COUNT(forms_of_the_pane))
{
    tw_band_table table = {0};
    assert_ok(parse(forms_of_the_pane[i], &table));
    ck_assert_uint_eq(table.rows.count, 1);
    ck_assert_str_eq(table.rows.items[0].name, "pane");
    assert_is_the_pane(&table.rows.items[0]);
    tw_band_table_free(&table);
}

TEST_LOOP(other_encodings_become_utf8, encoding, 3)
{
    const char *latin1 = "name,250,500,1000\nT\xfcr,23.4,29.5,35.5\n";
    size_t length = strlen(latin1);
    char *utf16 = test_alloc(length + 1, 2);
    utf16[0] = '\xff';
    utf16[1] = '\xfe';
    for (size_t i = 0; i < length; i++)
        utf16[2 + 2 * i] = latin1[i];
    const char *bytes[] = {latin1, utf16, utf16 + 2};
    const size_t lengths[] = {length, 2 * length + 2, 2 * length};
    write_bytes("door.csv", bytes[encoding], lengths[encoding]);

    tw_band_table table = {0};
    assert_ok(tw_band_table_read("door.csv", NULL, &table, &test_error));
    ck_assert_str_eq(table.rows.items[0].name, "T\xc3\xbcr");
    assert_is_the_pane(&table.rows.items[0]);
    tw_band_table_free(&table);
}

/* The thicknesses look like labels, and the losses of the first look like low ones. */
static const char *const two_walls[] = {
    "name,Thickness (mm),250,500,1000\nthin,125,20,25,40\nthick,160,23.4,29.5,>35.5\n",
    "Hz,thin,thick\nThickness (mm),125,160\n250,20,23.4\n500,25,29.5\n1000,40,>35.5\n"};

TEST_LOOP(specimens_keep_their_properties_in_either_shape, i, TW_COUNT(two_walls))
{
    tw_band_table table = {0};
    assert_ok(parse(two_walls[i], &table));
    ck_assert_uint_eq(table.rows.count, 2);
    const tw_band_row *thick = &table.rows.items[1];
    ck_assert_str_eq(thick->name, "thick");
    assert_is_the_pane(thick);
    ck_assert_pstr_eq(tw_band_row_property(thick, "thickness_mm"), "160");
    ck_assert_ptr_null(tw_band_row_property(thick, "leak"));
    ck_assert(thick->limit[THIRD_AT_250_HZ + 6] && !thick->limit[THIRD_AT_250_HZ]);
    tw_band_table_free(&table);
}

static const char *const refused[][2] = {
    {"", "lab/pane.csv: the file holds no table"},
    {"PK\3\4", "this is a workbook"},
    {"name,low,high\na,1,2\n", "found no bands"},
    {"name,250,500\n", "no numbers"},
    {"name,250,500\n\"a\nb\",1,2\nc,3,4O\n", "pane.csv:4: '4O' in the band '500' is not a number"},
    {"name,250,500\na,1,2\nb,3O,4O\n", "pane.csv:3: '3O'"},
    {"name,250,500,1100\na,1,2,3\n", "pane.csv:1: '1100' is not the centre"},
    {"name,f125,250,500\na,1,2,3\n", "'f125' is not the centre"},
    {"name,,250,500\na,1,2,3\n", "'' is not the centre"},
    {"name,250,S00,1000\na,1,2,3\n", "'S00' is not the centre"},
    {"name,250,500,0.5k\na,1,2,3\n", "the 500 Hz band is given twice"},
    {"name,250,500\na,23,4,29,5\n", "pane.csv:2: this line has 5 cells"},
    {"name 250 500 1000\na 23 35\n", "spaces split this line into 3 cells"},
    {"name,250,500\na,1,2\na,3,4\n", "pane.csv:3: a second specimen is named 'a'"},
    {"name,250,500\n\"a,1,2\nb,3,4\n", "pane.csv:2: a cell opens with a quote"},
    {"f,a\n250,23,4\n500,29,5\n", "pane.csv:2: this line has 3 cells"},
    {"a,f\n23,250\n#DIV/0!,500\n35,1000\n", "pane.csv:3: '#DIV/0!' in the band '500'"},
    {"f,a\n#REF!,20\n250,23\n500,29\n", "pane.csv:2: '#REF!' is not the centre"},
    {"name,250,500\na,1,2\nb,#REF!,#REF!\n", "pane.csv:3: '#REF!' in the band"},
    {"250,23,4\n500,29,5\n", "no header"},
    {"135,20\n250,23\n500,29\n", "pane.csv:1: '135' is not the centre"},
    {"f,a\n250,23\n,26\n500,29\n", "pane.csv:3: '' is not the centre"},
    {"f,a\n250,23\n500,29\n\"20,000\",40\n", "'20,000' is not the centre"}};

TEST_LOOP(what_could_be_misread_is_refused_with_its_place, i, TW_COUNT(refused))
{
    tw_band_table table = {0};
    assert_bad_input(parse(refused[i][0], &table), refused[i][1]);
    tw_band_table_free(&table);
}
